// Package pipeline runs the steps of `check` and `release`, as children of the
// calling process, and brings up what they need.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// A Runner runs steps of one project. Close it to take down what they needed.
type Runner struct {
	Settings settings.Settings
	// Project has the loaded file and no names.
	Project api.Selection
	Caller  map[string]string
	// Supervisor is asked only when a step needs a resource.
	Supervisor *client.Client
	// Look answers in its place until then.
	Look  client.Look
	Kinds kind.Registry

	// Live uses the project's own stack in place of a throwaway copy.
	Live     bool
	NoCache  bool
	FailFast bool
	// Variables are added to every step's environment.
	Variables map[string]string
	Builtins  map[string]Builtin
	Display   Display
	// Lock, if it is set, is a locked file that stays open until the steps are gone, even if this process is killed.
	Lock *os.File

	stack    stack
	watchdog watchdog
	// passed is the stored cache, once it has been read.
	passed map[string]string
}

// A Display shows steps as they run.
type Display interface {
	// Begin returns where a step's output goes, until End.
	Begin(name string) io.Writer
	End(result api.StepResult)
	// Await waits for what steps need.
	Await(ctx context.Context, accepted api.Accepted) (api.Outcome, error)
}

// A Builtin is a step that `uses` names.
type Builtin func(ctx context.Context, call *Call) error

// Label is a step's name or, if it has none, its command.
func Label(step spec.Step) string {
	var args []string
	for _, arg := range step.Run.Args {
		args = append(args, string(arg))
	}
	first, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(step.Name, string(step.Run.Shell), strings.Join(args, " "))), "\n")
	return first
}

// Members returns the steps of a stage: those of a parallel group, or else itself.
func Members(stage spec.Step) []spec.Step {
	if len(stage.Parallel) > 0 {
		return stage.Parallel
	}
	return []spec.Step{stage}
}

// Run runs stages in order, and returns a result for every step.
func (r *Runner) Run(ctx context.Context, stages []spec.Step) []api.StepResult {
	results := []api.StepResult{}
	for _, stage := range stages {
		why := ""
		if ctx.Err() != nil {
			why = "interrupted"
		} else if r.FailFast && api.AnyFailed(results) {
			why = "an earlier step failed"
		}
		if why == "" {
			results = append(results, r.runStage(ctx, Members(stage))...)
			continue
		}
		for _, step := range Members(stage) {
			results = append(results, api.StepResult{Name: Label(step), Status: api.StepSkipped, Reason: &why})
		}
	}
	return results
}

func (r *Runner) runStage(ctx context.Context, steps []spec.Step) []api.StepResult {
	results, keys := make([]api.StepResult, len(steps)), make([]string, len(steps))
	stamps := make([]string, len(steps))
	var needs []string
	for i, step := range steps {
		stamps[i] = r.stamp(step)
		if keys[i] = r.cacheKey(ctx, step); !r.NoCache && r.hasPassed(step, keys[i]) {
			results[i] = api.StepResult{Name: Label(step), Status: api.StepCached, Reason: new("unchanged since it passed")}
		} else {
			needs = append(needs, step.Needs...)
		}
	}
	unmet := r.bringUp(ctx, needs)

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var group sync.WaitGroup
	var showing sync.Mutex
	for i, step := range steps {
		if results[i].Status != "" {
			continue
		}
		group.Go(func() {
			if len(steps) == 1 {
				results[i] = r.runStep(ctx, step, unmet, r.Display.Begin(Label(step)), true)
				r.Display.End(results[i])
				return
			}
			held := &spool{}
			if results[i] = r.runStep(ctx, step, unmet, held, false); r.FailFast && results[i].Status == api.StepFailed {
				cancel(errors.New("a step beside it failed"))
			}
			showing.Lock()
			defer showing.Unlock()
			held.moveTo(r.Display.Begin(Label(step)))
			r.Display.End(results[i])
		})
	}
	group.Wait()
	for i, step := range steps {
		// A pass says nothing of files that were written meanwhile.
		if keys[i] != "" && results[i].Status == api.StepPassed && (r.stamp(step) != stamps[i] || r.cacheKey(context.WithoutCancel(ctx), step) != keys[i]) {
			keys[i] = ""
		}
	}
	r.remember(steps, keys, results)
	return results
}

func (r *Runner) runStep(ctx context.Context, step spec.Step, unmet func(needs []string) error, output io.Writer, alone bool) api.StepResult {
	began, result := time.Now(), api.StepResult{Name: Label(step), Status: api.StepPassed}
	limited := ctx
	if step.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = probes.WithAwakeTimeout(ctx, step.Timeout)
		defer cancel()
	}
	call := &Call{runner: r, alone: alone}
	err := unmet(step.Needs)
	if err == nil {
		err = call.prepare(limited, step, output)
	}
	if err == nil {
		err = r.perform(limited, step, call)
		result.Output = call.finish()
	}
	switch result.Seconds = time.Since(began).Seconds(); {
	case err == nil:
	case ctx.Err() != nil:
		result.Status, result.Reason = api.StepSkipped, new(interruption(ctx))
	case limited.Err() != nil:
		result.Status, result.Reason = api.StepFailed, new(fmt.Sprint("timed out after ", step.Timeout))
	default:
		result.Status, result.Reason = api.StepFailed, new(err.Error())
	}
	return result
}

func interruption(ctx context.Context) string {
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause.Error()
	}
	return "interrupted"
}

func (r *Runner) perform(ctx context.Context, step spec.Step, call *Call) error {
	if step.Uses == "" {
		return call.Run(ctx, call.args...)
	}
	if builtin := r.Builtins[step.Uses]; builtin != nil {
		return builtin(ctx, call)
	}
	return fmt.Errorf("this version of paddock cannot run the built-in %s", step.Uses)
}

func (r *Runner) environment(resolved api.ResolvedStep) []string {
	variables := maps.Clone(resolved.Env)
	maps.Copy(variables, r.Variables)
	variables["PWD"] = resolved.Dir
	return resolve.Environment{All: variables}.List()
}

// Close takes down what the steps needed, and returns once it is gone.
func (r *Runner) Close() error {
	r.watchdog.dismiss()
	return r.takeDown(context.Background())
}
