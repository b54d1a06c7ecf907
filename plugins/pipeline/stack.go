package pipeline

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

// A stack is the project that steps get their resources from.
type stack struct {
	once      sync.Once
	selection api.Selection
	err       error
	// applied is true once the supervisor knows of it.
	applied bool
}

// selection is the project itself, or else a throwaway copy that shares no data with it.
func (r *Runner) selection() (api.Selection, error) {
	r.stack.once.Do(func() {
		r.stack.selection = r.Project
		if !r.Live {
			r.stack.selection.Location.Identity = ""
			r.stack.selection.Location.Path += "#check-" + strings.ToLower(rand.Text()[:8])
			r.stack.selection.Spec, r.stack.err = r.Kinds.Isolate(r.Project.Spec)
		}
	})
	return r.stack.selection, r.stack.err
}

func (r *Runner) resolve(ctx context.Context, step spec.Step) (api.ResolvedStep, error) {
	selection, err := r.selection()
	if err != nil {
		return api.ResolvedStep{}, err
	}
	// Sending every step along with each would cost the square of their number.
	withoutSteps := *selection.Spec
	withoutSteps.Check, withoutSteps.Release, withoutSteps.Tasks = nil, nil, nil
	selection.Spec = &withoutSteps
	via := r.Supervisor
	if !r.stack.applied {
		via = client.Local(r.Settings, r.Look)
	}
	return client.Call(ctx, via, api.ResolveStep, api.StepRequest{EnvRequest: api.EnvRequest{Selection: selection, Caller: r.Caller}, Step: step})
}

// bringUp starts resources and returns a way to ask whether some of them are usable.
func (r *Runner) bringUp(ctx context.Context, ids []string) (unmet func(needs []string) error) {
	var outcome api.Outcome
	selection, err := r.selection()
	selection.Names = ids
	request := api.ApplyRequest{Selection: selection, Mode: api.ModeUp, Caller: r.Caller, Inherit: unit.Inheritance(), Holder: probes.Self(), Throwaway: !r.Live}
	if err == nil && len(ids) > 0 {
		r.stack.applied = true
		var accepted api.Accepted
		if accepted, err = client.Call(ctx, r.Supervisor, api.Apply, request); err == nil {
			outcome, err = r.Display.Await(ctx, accepted)
		}
	}
	return func(needs []string) error {
		if len(needs) == 0 {
			return nil
		}
		for _, failure := range outcome.Failures {
			if !failure.Optional && slices.Contains(request.Spec.WithNeeds(needs), failure.ID) {
				return fmt.Errorf("it needs %s, which is %s: %s", failure.ID, failure.State, failure.Reason)
			}
		}
		return err
	}
}

func (r *Runner) takeDown(ctx context.Context) error {
	if !r.stack.applied {
		return nil
	}
	r.stack.applied = false
	project := api.Selection{Location: r.stack.selection.Location}
	if !r.Live {
		_, err := client.Call(ctx, r.Supervisor, api.Discard, project)
		return err
	}
	accepted, err := client.Call(ctx, r.Supervisor, api.Stop, api.StopRequest{Selection: project, Holder: probes.Self()})
	if err == nil {
		_, err = client.Call(ctx, r.Supervisor, api.Follow, api.FollowRequest{Goal: accepted.Goal})
	}
	return err
}
