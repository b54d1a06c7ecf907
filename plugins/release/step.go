package release

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/plugins/pipeline"
	"github.com/paddock-run/paddock/spec"
)

const (
	usesCheck     = "check"
	usesVersion   = "version"
	usesChangelog = "changelog"
	usesTag       = "git/tag"
	usesPush      = "git/push"
	usesNPMWait   = "npm/wait"
	usesGitHub    = "github/release"
	usesSign      = "minisign/sign"
	usesFormula   = "homebrew/formula"
)

// A planner is a built-in. It looks at what exists and returns only what is
// missing, which is why it can run any number of times.
type planner func(context.Context, setting) ([]action, error)

func (r *Release) planners() map[string]planner {
	return map[string]planner{
		usesVersion: r.planVersion, usesChangelog: r.planChangelog,
		usesTag: r.planTag, usesPush: r.planPush, usesNPMWait: r.planNPMWait, usesGitHub: r.planGitHub,
		usesSign: r.planSign, usesFormula: r.planFormula,
	}
}

// A setting is where a built-in runs, and with which options.
type setting struct {
	tool.Shell
	with map[string]any
	// ahead is true before the steps above it have run.
	ahead bool
}

func (s setting) list(option string) (values []string) {
	items, _ := s.with[option].([]any)
	for _, item := range items {
		values = append(values, fmt.Sprint(item))
	}
	return values
}

func (s setting) text(option string) string {
	text, _ := s.with[option].(string)
	return text
}

// path makes a path of an option absolute.
func (s setting) path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

func (s setting) variable(name string) string {
	for _, entry := range slices.Backward(s.Env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

type step struct {
	spec.Step
	name string
	// key stays the same when steps of other names are added or removed between two runs.
	key     string
	setting setting
}

func (s *step) isPublic() bool { return s.Public || s.Uses == usesPush || s.Uses == usesGitHub }

// publishesUnseen is true for a public step that may have done its work though it did not pass.
// Whether a push arrived is asked of origin, and a GitHub release needs the tag there.
func (s *step) publishesUnseen() bool {
	return s.isPublic() && s.Uses != usesPush && s.Uses != usesGitHub
}

func hasPublic(steps []spec.Step) bool {
	return slices.ContainsFunc(steps, func(s spec.Step) bool { return s.Public || hasPublic(s.Parallel) })
}

func stagesOf(project *spec.Project) (stages [][]*step) {
	seen := map[string]int{}
	for _, stage := range project.Release {
		var steps []*step
		for _, member := range pipeline.Members(stage) {
			// Only the journal may skip a step: after an abort its inputs are the same, and its work is gone.
			member.Inputs = nil
			member.Public = member.Public || member.Uses == usesCheck && hasPublic(project.Check)
			name := pipeline.Label(member)
			seen[name]++
			steps = append(steps, &step{Step: member, name: name, key: fmt.Sprintf("%s#%d", name, seen[name])})
		}
		stages = append(stages, steps)
	}
	return stages
}

func (r *Release) steps() []*step { return slices.Concat(r.stages...) }

func (r *Release) isDone(s *step) bool { return slices.Contains(r.journal.Done, s.key) }

// using returns the first step that uses a built-in, or nil.
func (r *Release) using(builtin string) *step {
	for _, s := range r.steps() {
		if s.Uses == builtin {
			return s
		}
	}
	return nil
}

// resolveBuiltins works out their settings ahead of the run, and starts nothing.
func (r *Release) resolveBuiltins(ctx context.Context) error {
	request := api.EnvRequest{Selection: r.runner.Project, Caller: r.runner.Caller}
	for _, s := range r.steps() {
		if r.planners()[s.Uses] == nil {
			continue
		}
		resolved, err := client.Call(ctx, client.Local(r.runner.Settings, r.runner.Look), api.ResolveStep, api.StepRequest{EnvRequest: request, Step: s.Step})
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		s.setting = setting{tool.Shell{Dir: resolved.Dir, Env: environ(resolved.Env)}, resolved.With, true}
		if s.Uses == usesPush {
			r.remote.Env = s.setting.Env
		}
	}
	return nil
}
