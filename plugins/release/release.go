// Package release runs a project's `release` steps, so that one that has failed
// or been killed can be resumed or undone.
package release

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/plugins/pipeline"
	"github.com/paddock-run/paddock/spec"
)

const versionVariable = "PADDOCK_RELEASE_VERSION"

// Options say how a release runs.
type Options struct {
	// NewRunner is called for the release's own steps, and for each run of the `check` list.
	NewRunner func() *pipeline.Runner
	// DryRun takes no lock, and allows Plan alone.
	DryRun bool
	// Command is what messages tell the user to run. It defaults to `paddock release`.
	Command string
	// CatchUp has any bump finish an unfinished release, also one known only by its
	// commit and tag. Since a later run can then catch up, a missing gh only warns.
	CatchUp bool
	// Force has Abort go on although a public step was started. It still refuses what is known to be public.
	Force bool
}

// A Release is the release of one project, new or unfinished. Close it.
type Release struct {
	options Options
	runner  *pipeline.Runner
	// remote has the environment of the step that pushes, which may hold its credentials.
	repo, remote tool.Shell
	stateDir     string
	locks        locks

	stages [][]*step
	// mu keeps built-ins of one parallel group from writing the journal at once.
	mu      sync.Mutex
	journal journal
}

// Open finds the project's repository, locks it, and reads any unfinished release.
func Open(ctx context.Context, options Options) (*Release, error) {
	options.Command = cmp.Or(options.Command, "paddock release")
	r := &Release{options: options, runner: options.NewRunner()}
	r.repo = tool.Shell{Dir: r.runner.Project.Location.Dir, Env: environ(r.runner.Caller)}
	found, err := r.repo.Git(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
	dirs := strings.Split(found, "\n")
	if err != nil {
		return nil, api.Usagef("a release needs a git repository (%v)", err)
	} else if len(dirs) != 3 {
		return nil, api.Usagef("a release needs git 2.31 or later")
	}
	r.repo.Dir, r.stateDir = dirs[0], filepath.Join(dirs[1], "paddock")
	r.remote, r.stages = r.repo, stagesOf(r.runner.Project.Spec)
	if !options.DryRun {
		// Worktrees share their tags, and so the locks.
		err = r.locks.take(ctx, filepath.Join(dirs[2], "paddock"))
	}
	if err == nil {
		err = r.load()
	}
	if err != nil {
		_ = r.Close()
		return nil, err
	}
	r.runner.Lock = r.locks.steps
	r.recoverCommit(ctx)
	r.recoverAttempts()
	return r, nil
}

// Close takes down what the steps needed, and unlocks the repository.
func (r *Release) Close() error {
	defer r.locks.drop()
	return r.runner.Close()
}

func environ(variables map[string]string) []string { return resolve.Environment{All: variables}.List() }

// Run runs what is left of a release whose Plan has no blockers, up to the first failure.
func (r *Release) Run(ctx context.Context) ([]api.StepResult, error) {
	r.runner.FailFast, r.runner.Variables = true, map[string]string{versionVariable: r.journal.Version}
	r.runner.Builtins = r.builtins()
	results := []api.StepResult{}
	var err error
	for _, stage := range r.stages {
		pending := slices.DeleteFunc(slices.Clone(stage), r.isDone)
		var ran []api.StepResult
		if err == nil && api.AllPassed(results) && len(pending) > 0 {
			ran, err = r.runStage(ctx, pending)
		}
		for _, s := range stage {
			result := api.StepResult{Name: s.name, Status: api.StepSkipped, Reason: new("an earlier step did not pass")}
			if at := slices.Index(pending, s); at < 0 {
				result.Status, result.Reason = api.StepCached, new("done in an earlier run")
			} else if ran != nil {
				result = ran[at]
			}
			results = append(results, result)
		}
	}
	if err == nil && api.AllPassed(results) {
		err = r.forget()
	}
	return results, err
}

func (r *Release) runStage(ctx context.Context, steps []*step) (results []api.StepResult, err error) {
	var group spec.Step
	var commands []string
	for _, s := range steps {
		group.Parallel = append(group.Parallel, s.Step)
		if !r.journal.hasBegun(s.Uses) {
			r.journal.Begun = append(r.journal.Begun, s.Uses)
		}
		if s.Uses == "" {
			commands = append(commands, s.key)
		}
		r.journal.attempt(s)
	}
	noteEdits := func() error { return nil }
	if len(commands) > 0 {
		if noteEdits, err = r.watchEdits(ctx, commands); err != nil {
			return nil, err
		}
	}
	r.journal.InCommand = len(commands) > 0
	if err := r.save(); err != nil {
		return nil, err
	}
	results = r.runner.Run(ctx, []spec.Step{group})
	if err := noteEdits(); err != nil {
		return results, err
	}
	r.journal.InCommand = false
	for i, s := range steps {
		if api.AllPassed(results[i : i+1]) {
			r.journal.Done = append(r.journal.Done, s.key)
			if s.isPublic() {
				r.journal.Published = append(r.journal.Published, s.name)
			}
		}
	}
	return results, r.save()
}

func (r *Release) builtins() map[string]pipeline.Builtin {
	all := map[string]pipeline.Builtin{}
	maps.Copy(all, r.runner.Builtins)
	all[usesCheck] = r.check
	for uses, plan := range r.planners() {
		all[uses] = func(ctx context.Context, call *pipeline.Call) error {
			r.mu.Lock()
			defer r.mu.Unlock()
			actions, err := plan(ctx, setting{Shell: tool.Shell{Dir: call.Dir, Env: call.Env}, with: call.With})
			if err != nil {
				return err
			} else if len(actions) == 0 {
				fmt.Fprintln(call.Output, "# nothing to do")
			}
			return r.perform(ctx, call, actions)
		}
	}
	return all
}
