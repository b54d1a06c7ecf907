package project

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/internal/engine/store"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/spec"
)

// Stop takes resources out of what is wanted, and returns as soon as that is stored.
func (p *Project) Stop(_ context.Context, request api.StopRequest) (api.Accepted, error) {
	change := p.store.Begin()
	defer change.End()
	accepted, have := p.accepted(), p.runners.Observe()
	ids, err := p.deselect(change, request, have)
	if err != nil {
		return api.Accepted{}, err
	}
	accepted.Left = p.leftRunning(request.Holder, change.Before.State, change.Next, have)
	named := desired.Set(ids)
	plan := reconcile.Plan(change.Next.Targets(p.shared.Kinds.Traits), have)
	accepted.Changes = slices.DeleteFunc(plan, func(planned reconcile.Change) bool { return !named[planned.ID] })
	accepted.Goal.Down = slices.Sorted(maps.Keys(named))
	for _, id := range accepted.Goal.Down {
		if change.Before.Wanted[id].Timetable.Schedule != "" {
			accepted.Unscheduled = append(accepted.Unscheduled, id)
		}
	}
	if request.Force {
		p.loop.Force(accepted.Goal.Down)
	}
	if p.IsStored() || len(ids) > 0 {
		p.commitLess(change)
	}
	accepted.Warnings = texts(p.takeWarnings())
	return accepted, nil
}

// deselect edits the change as the request asks, and returns the ids that are to go.
func (p *Project) deselect(change *store.Change, request api.StopRequest, have map[string]reconcile.Observed) ([]string, error) {
	before := change.Before
	everything := slices.AppendSeq(slices.Collect(maps.Keys(before.Wanted)), maps.Keys(have))
	switch {
	case request.Holder != probes.Identity{}:
		change.Next.Release(request.Holder)
		// A second request, to force, finds them released already and still live.
		return slices.DeleteFunc(everything, func(id string) bool {
			return change.Next.IsWanted(id) || change.Next.Kept[id] || !before.IsWanted(id) && !have[id].Live
		}), nil
	case request.Down:
		p.applies.noteDown()
		change.Next = before.AfterDown()
		p.resolving.Pipes.Forget()
		// This gives a preferred port another chance at the next `up`.
		p.shared.Leases.Release(func(lease leases.Lease) bool {
			return lease.Project == p.ID && lease.Prefer != 0 && lease.Port != lease.Prefer
		})
		return slices.AppendSeq(everything, maps.Keys(p.view().Resources)), nil
	default:
		ids, err := p.selectKnown(request.Selection)
		p.applies.noteStop(ids)
		change.Next.Stop(ids)
		return ids, err
	}
}

func (p *Project) commitLess(change *store.Change) {
	change.CommitLess()
	p.loop.Converge()
	go p.updateWatches()
}

// StopAndWait returns once what the request names is gone.
func (p *Project) StopAndWait(ctx context.Context, request api.StopRequest) error {
	accepted, err := p.Stop(ctx, request)
	if err != nil {
		return err
	}
	return p.awaitGone(ctx, accepted.Goal)
}

func (p *Project) awaitGone(ctx context.Context, goal api.Goal) error {
	return p.Follow(ctx, api.FollowRequest{Goal: goal}, func(event api.Event) error {
		var failed failures.List
		for _, failure := range api.Value(event.Outcome).Failures {
			failed.Add(errors.New(failure.Reason))
		}
		return failed.Err()
	})
}

// StopTransient stops all that does not outlive a foreground `up`, and returns once that is done.
func (p *Project) StopTransient(ctx context.Context) error {
	var ids []string
	for _, resource := range p.known(nil).Resources {
		if !p.shared.Kinds.Traits(resource).OutlivesUp {
			ids = append(ids, resource.ID)
		}
	}
	if len(ids) == 0 || !p.IsBusy() {
		return nil
	}
	return p.StopAndWait(ctx, api.StopRequest{Selection: api.Selection{Names: ids}})
}

// known returns every resource that a name can mean. file may be nil.
func (p *Project) known(file *spec.Project) *spec.Project {
	return p.State().Known(file, p.runners.Observe())
}

// selectKnown is for commands about what is already there, to which an
// application stands for all its processes, enabled or not.
func (p *Project) selectKnown(selection api.Selection) ([]string, error) {
	known := p.known(selection.Spec)
	for i, resource := range known.Resources {
		enabled := *resource
		enabled.Enabled = true
		known.Resources[i] = &enabled
	}
	ids, err := known.Select(selection.Names)
	if err != nil {
		return nil, api.Usagef("%v", err)
	}
	return ids, nil
}
