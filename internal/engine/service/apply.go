package service

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/reconcile"
)

// modeReapply is the apply that a saved file causes. It brings back nothing
// that was stopped, and retries nothing that has not changed.
const modeReapply api.Mode = "reapply"

// A proposal is what an apply would make of the desired state.
type proposal struct {
	next desired
	// scope holds the wanted ids that the apply speaks for.
	scope   []string
	changes []reconcile.Change
}

// Diff returns what Apply would do, and changes nothing.
func (s *Service) Diff(_ context.Context, request api.ApplyRequest) ([]reconcile.Change, error) {
	p, err := s.project(request.Location)
	if err != nil {
		return nil, err
	}
	proposed, err := p.propose(request, true)
	return proposed.changes, err
}

// Apply changes what is wanted, and returns as soon as that is stored.
func (s *Service) Apply(_ context.Context, request api.ApplyRequest) (api.Accepted, error) {
	p, err := s.project(request.Location)
	if err != nil {
		return api.Accepted{}, err
	}
	p.applying.Lock()
	defer p.applying.Unlock()
	accepted := p.accepted()
	proposed, err := p.apply(request)
	if err != nil {
		return api.Accepted{}, err
	}
	accepted.Changes, accepted.Goal.Up, accepted.Warnings = proposed.changes, proposed.scope, p.takeWarnings()
	for _, change := range proposed.changes {
		if !proposed.next.isWanted(change.ID) {
			accepted.Goal.Down = append(accepted.Goal.Down, change.ID)
		}
	}
	return accepted, nil
}

func (p *project) accepted() api.Accepted {
	return api.Accepted{
		Goal:   api.Goal{Location: p.location(), Notices: p.notices.since(math.MaxInt).count},
		LogSeq: p.service.logs.NextSeq(),
	}
}

// apply is called with applying held.
func (p *project) apply(request api.ApplyRequest) (proposal, error) {
	proposed, err := p.propose(request, false)
	if err != nil {
		return proposal{}, err
	}
	if err := p.save(proposed.next); err != nil {
		return proposal{}, fmt.Errorf("%w; nothing was changed", err)
	}
	p.set(proposed.next)
	p.loop.Converge()
	p.attend(proposed.next)
	return proposed, nil
}

func (p *project) propose(request api.ApplyRequest, dryRun bool) (proposal, error) {
	previous := p.current()
	next := previous.clone()
	keepsCallers := len(request.Caller) == 0 && len(previous.Caller) > 0
	request.Spec, request.Caller = previous.orApplied(request.Spec, request.Caller)
	if next.Down = false; request.Throwaway {
		next.ThrowawayOf = request.Holder
	}
	named, err := request.Spec.Select(request.Names)
	if err != nil {
		return proposal{}, api.Usagef("%v", err)
	}
	if err := next.checkRestart(request, named); err != nil {
		return proposal{}, err
	}
	scope := next.take(request, named)
	if !keepsCallers {
		next.changeCaller(request.Caller, setOf(scope))
	}

	r := p.resolver(next, dryRun)
	r.dropStaleLeases()
	have := r.observed()
	definitions := map[string]kind.Definition{}
	for _, id := range scope {
		definition, err := r.define(next.Spec.Resource(id))
		if err != nil && api.Classify(err).Code == api.Refused && !dryRun && request.Mode != modeReapply {
			return proposal{}, fmt.Errorf("%s: %w", id, err)
		}
		w := retargeted(next.Wanted[id], definition, err)
		switch got := have[id]; {
		case request.Mode == api.ModeRestart && slices.Contains(named, id):
			w.Generation = max(w.Generation, got.Generation) + 1
		case request.Mode != modeReapply && hasGivenUp(got):
			w.Generation = max(w.Generation, got.Generation+1)
		}
		if k, ok := p.kinds[next.Spec.Resource(id).Kind].(kind.Drifting); ok && err == nil && have[id].Live {
			got := have[id]
			if got.Drift = k.Drift(p.ctx, definition); len(got.Drift) > 0 {
				have[id], w.Recheck = got, "its contents differ from the file"
			}
		}
		next.Wanted[id], definitions[id] = w, definition
	}

	plan := func() []reconcile.Change {
		visible := maps.Clone(have)
		maps.DeleteFunc(visible, func(id string, _ reconcile.Observed) bool { return next.Kept[id] })
		return slices.DeleteFunc(reconcile.Plan(next.targets(), visible), func(change reconcile.Change) bool {
			_, inScope := definitions[change.ID]
			return !inScope && len(request.Names) > 0 && next.isWanted(change.ID) == previous.isWanted(change.ID)
		})
	}
	// What cannot start is blocked now, before its running predecessor is stopped for it.
	for _, change := range plan() {
		if definition, ok := definitions[change.ID]; ok && (change.Action == reconcile.Start || change.Action == reconcile.Restart) {
			next.Wanted[change.ID] = retargeted(next.Wanted[change.ID], definition, r.obstacle(definition))
		}
	}
	next.markRechecks(scope, plan(), have)
	return proposal{next, scope, plan()}, nil
}

// markRechecks marks the finished jobs whose inputs may be changed by something
// that is about to run before them. scope is in the order of need.
func (d desired) markRechecks(scope []string, plan []reconcile.Change, have map[string]reconcile.Observed) {
	// stirredBy maps an id to the job or database, itself or among its needs, that is about to run.
	stirredBy := map[string]string{}
	for _, change := range plan {
		resource := d.Spec.Resource(change.ID)
		if !d.isWanted(change.ID) {
			continue
		}
		if runs := change.Action == reconcile.Start || change.Action == reconcile.Restart; resource.Process == nil || runs && resource.Process.Once {
			stirredBy[change.ID] = change.ID
		}
	}
	for _, id := range scope {
		resource := d.Spec.Resource(id)
		for _, need := range resource.Needs {
			stirredBy[id] = cmp.Or(stirredBy[id], stirredBy[need])
		}
		if cause := stirredBy[id]; cause != "" && cause != id && have[id].Finished && resource.Process != nil && len(resource.Process.Inputs) > 0 {
			w := d.Wanted[id]
			w.Recheck = "runs again if " + cause + " changes its inputs"
			d.Wanted[id] = w
		}
	}
}

// checkRestart refuses to stop what could not then start.
func (d desired) checkRestart(request api.ApplyRequest, named []string) error {
	if request.Mode != api.ModeRestart {
		return nil
	}
	for _, id := range request.Spec.WithNeeds(named) {
		if d.Stopped[id] && !slices.Contains(named, id) && !request.Spec.Resource(id).Optional {
			return fmt.Errorf("cannot restart while %s, which it needs, is stopped; run `paddock start %[1]s` first", id)
		}
	}
	return nil
}

// hasGivenUp reports whether a resource has ended and is not about to start by itself.
func hasGivenUp(got reconcile.Observed) bool {
	ended := got.State == reconcile.Crashed || got.State == reconcile.Stopped || got.State == reconcile.Done && !got.Finished && !got.Live
	return ended && (got.RetryAt.IsZero() || time.Until(got.RetryAt) > time.Second)
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}
