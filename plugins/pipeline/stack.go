package pipeline

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// A stack is the project that steps get their resources from.
type stack struct {
	once      sync.Once
	selection api.Selection
	// applied is true once the supervisor knows of it.
	applied bool
}

func (r *Runner) selection() api.Selection {
	r.stack.once.Do(func() {
		if r.stack.selection = r.Project; !r.Live {
			r.stack.selection.Location.Path += "#check-" + strings.ToLower(rand.Text()[:8])
			r.stack.selection.Spec = throwaway(r.Project.Spec)
		}
	})
	return r.stack.selection
}

// throwaway returns a project that can run beside the real one, and shares no data with it.
func throwaway(original *spec.Project) *spec.Project {
	project := &spec.Project{}
	encoded, _ := json.Marshal(original)
	_ = json.Unmarshal(encoded, project)
	for _, resource := range project.Resources {
		if p := resource.Postgres; p != nil {
			if p.DataDir != "" {
				p.Password = ""
			}
			p.DataDir, p.LogFile, resource.Ports = "", "", []spec.Port{{}}
			if !slices.ContainsFunc(p.Settings, func(s spec.Setting) bool { return s.Name == "fsync" }) {
				p.Settings = append(p.Settings, spec.Setting{Name: "fsync", Value: "off"})
			}
		}
		if d := resource.DevDaemon; d != nil {
			d.KeepHome = false
		}
		if p := resource.Process; p != nil {
			if p.Watch = nil; p.Command.IsZero() {
				continue
			}
		}
		for i, port := range resource.Ports {
			// A command with a fixed port may have it written in, so it gets that one if it is free.
			resource.Ports[i] = spec.Port{Name: port.Name, Prefer: port.Fixed}
		}
	}
	return project
}

func (r *Runner) resolve(ctx context.Context, step spec.Step) (api.ResolvedStep, error) {
	via := r.Supervisor
	if !r.stack.applied {
		via = client.Local(r.Settings)
	}
	return client.Call(ctx, via, api.ResolveStep, api.StepRequest{EnvRequest: api.EnvRequest{Selection: r.selection(), Caller: r.Caller}, Step: step})
}

// bringUp starts resources and returns a way to ask whether some of them are usable.
func (r *Runner) bringUp(ctx context.Context, ids []string) (unmet func(needs []string) error) {
	var outcome api.Outcome
	var err error
	request := api.ApplyRequest{Selection: r.selection(), Mode: api.ModeUp, Caller: r.Caller, Holder: probes.Self(), Throwaway: !r.Live}
	if request.Names = ids; len(ids) > 0 {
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
	project := api.Selection{Location: r.selection().Location}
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
