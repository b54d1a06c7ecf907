package release

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/plugins/pipeline"
	"github.com/paddock-run/paddock/spec"
)

// A Plan is what a release would do, and what is in its way.
type Plan struct {
	Version  string        `json:"version"`
	Previous string        `json:"previous"`
	Tag      string        `json:"tag"`
	Resumed  bool          `json:"resumed"`
	Blockers []string      `json:"blockers"`
	Warnings []string      `json:"warnings"`
	Pending  []PlannedStep `json:"plan"`
}

// A PlannedStep is a step that has yet to pass.
type PlannedStep struct {
	Name   string `json:"name"`
	Public bool   `json:"public"`
	// Commands start with # where paddock does the work itself.
	Commands []string `json:"commands"`
}

func (p *Plan) block(format string, args ...any) {
	p.Blockers = append(p.Blockers, fmt.Sprintf(format, args...))
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// Plan decides the version and looks at the repository and its origin. It changes nothing.
func (r *Release) Plan(ctx context.Context, bump string) (Plan, error) {
	plan := Plan{Resumed: r.journal.hasEffects(), Blockers: []string{}, Warnings: []string{}, Pending: []PlannedStep{}}
	bump, err := parseBump(bump)
	if err == nil {
		err = r.resolveBuiltins(ctx)
	}
	if err == nil && !plan.Resumed && r.options.CatchUp {
		plan.Resumed = r.adopt(ctx)
	}
	if err == nil && plan.Resumed {
		err = r.resume(ctx, bump, &plan)
	} else if err == nil {
		err = r.begin(ctx, bump)
	}
	if err != nil {
		return plan, err
	}
	plan.Version, plan.Previous, plan.Tag = r.journal.Version, r.journal.Previous, r.tag()
	r.inspect(ctx, &plan)
	for _, s := range slices.DeleteFunc(r.steps(), r.isDone) {
		commands, err := r.describe(ctx, s)
		if err != nil {
			plan.block("%s: %v", s.name, err)
		}
		plan.Pending = append(plan.Pending, PlannedStep{s.name, s.isPublic(), commands})
	}
	return plan, ctx.Err()
}

func (r *Release) newJournal(ctx context.Context, bump string) journal {
	return journal{
		Project: r.runner.Project.Location.Path, Bump: bump, Date: time.Now().UTC().Format(time.DateOnly),
		Branch: r.repo.Branch(ctx), Base: r.repo.Commit(ctx, "HEAD"),
	}
}

func (r *Release) begin(ctx context.Context, bump string) error {
	if r.journal = r.newJournal(ctx, bump); r.journal.Base == "" {
		return api.Usagef("the repository has no commit to release")
	}
	var err error
	if r.journal.Previous, err = r.currentVersion(ctx); err == nil {
		r.journal.Version, err = nextVersion(r.journal.Previous, bump)
	}
	return err
}

// resume takes back the steps whose work the user has since undone or outdated.
func (r *Release) resume(ctx context.Context, bump string, plan *Plan) error {
	if bump != r.journal.Bump && bump != r.journal.Version {
		if !isKeyword(bump) && !r.options.CatchUp {
			return api.Refusef("the release of %s is unfinished; finish it with `%[2]s %[3]s`, or undo it with `%[2]s --abort`", r.tag(), r.options.Command, r.journal.Version)
		}
		plan.warn("%q is ignored, since the release of %s is unfinished", bump, r.tag())
	}
	commit, err := r.releaseCommit(ctx)
	if err != nil || len(r.journal.Published) > 0 {
		return err
	}
	for _, s := range r.steps() {
		stale := commit == "" && slices.ContainsFunc(r.journal.Edits, func(e edit) bool {
			return slices.Contains(e.Steps, s.key) && bytes.Equal(r.read(e.Path), e.Before)
		})
		if s.Uses == usesTag || commit == "" && (s.Uses == usesVersion || s.Uses == usesChangelog) {
			missing, err := r.planners()[s.Uses](ctx, s.setting)
			stale = err != nil || len(missing) > 0
		}
		if stale {
			r.journal.Done = slices.DeleteFunc(r.journal.Done, func(key string) bool { return key == s.key })
		}
	}
	if commit != "" && commit != r.repo.Commit(ctx, "HEAD") {
		plan.warn("%s does not hold the commits made after %q; to include them, use --abort and release again", r.tag(), r.subject())
	}
	return nil
}

func (r *Release) describe(ctx context.Context, s *step) ([]string, error) {
	commands := []string{}
	if plan := r.planners()[s.Uses]; plan != nil {
		actions, err := plan(ctx, s.setting)
		for _, a := range actions {
			commands = append(commands, a.String())
		}
		return commands, err
	}
	switch {
	case s.Uses == usesCheck:
		commands = append(commands, "paddock check --spec")
		for _, stage := range r.runner.Project.Spec.Check {
			for _, member := range pipeline.Members(stage) {
				commands = append(commands, asDeclared(member))
			}
		}
	case s.Uses != "" && r.runner.Builtins[s.Uses] == nil:
		return commands, fmt.Errorf("this version of paddock cannot run the built-in %s", s.Uses)
	default:
		commands = append(commands, asDeclared(s.Step))
	}
	return commands, nil
}

// asDeclared leaves references as they are written, since one may stand for a secret.
func asDeclared(s spec.Step) string {
	if s.Uses != "" {
		return "# " + s.Uses
	}
	var args []string
	for _, arg := range s.Run.Args {
		args = append(args, string(arg))
	}
	return strings.TrimSpace(string(s.Run.Shell)) + tool.CommandLine(args)
}
