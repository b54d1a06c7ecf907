package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/paddock-run/paddock/internal/base/await"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/engine/desired"
)

// Plan returns what Apply would do, and changes nothing.
func (p *Project) Plan(ctx context.Context, request api.ApplyRequest) (api.Plan, error) {
	proposed, err := p.proposer(request).propose(ctx)
	return api.Plan{Changes: proposed.changes, Notes: proposed.notes}, err
}

// Apply changes what is wanted, and returns as soon as that is stored.
func (p *Project) Apply(ctx context.Context, request api.ApplyRequest) (api.Accepted, error) {
	pr := p.proposer(request)
	// Each apply reads anew the env files that are FIFOs.
	pr.refuses, pr.pipes = true, &resolve.Pipes{}
	accepted, err := p.apply(ctx, pr, func(desired.State) bool { return true })
	if err == nil {
		accepted.Warnings = texts(p.takeWarnings())
	}
	return accepted, err
}

// errOutdated means that the state has changed since a proposal read it.
var errOutdated = errors.New("outdated")

// apply proposes and commits, and begins again if another request came between.
// It does nothing unless stillWanted holds for the state that it would replace.
func (p *Project) apply(ctx context.Context, pr *proposer, stillWanted func(desired.State) bool) (api.Accepted, error) {
	defer p.Use()()
	ctx, pending := p.applies.begin(ctx)
	defer p.applies.end(pending)
	for {
		proposed, err := pr.propose(ctx)
		if err != nil || !stillWanted(proposed.base.State) {
			return api.Accepted{}, err
		}
		accepted, err := p.commit(ctx, proposed, pending, pr.pipes)
		if errors.Is(err, errOutdated) {
			continue
		} else if err != nil {
			return api.Accepted{}, err
		}
		// A file that is saved once this has returned must not be missed.
		_, _ = await.Result(ctx, func() (struct{}, error) {
			p.updateWatches()
			return struct{}{}, nil
		})
		return accepted, nil
	}
}

func (p *Project) commit(ctx context.Context, proposed proposal, pending *pendingApply, pipes *resolve.Pipes) (api.Accepted, error) {
	p.deleting.gate.RLock()
	defer p.deleting.gate.RUnlock()
	change := p.store.Begin()
	defer change.End()
	if ctx.Err() != nil {
		return api.Accepted{}, context.Cause(ctx)
	}
	if change.Before.Revision != proposed.base.Revision || !proposed.leases.Commit() {
		return api.Accepted{}, errOutdated
	}

	accepted := p.accepted()
	accepted.Changes, accepted.Notes, accepted.Goal.Up = proposed.changes, proposed.notes, proposed.scope
	for _, planned := range proposed.changes {
		if !proposed.next.IsWanted(planned.ID) {
			accepted.Goal.Down = append(accepted.Goal.Down, planned.ID)
		}
	}
	change.Next = proposed.next
	change.Next.Rebase(proposed.base.State, change.Before.State)
	change.Next.PlanRuns(scheduleClock(change.Next), p.shared.Kinds.Traits)
	change.Next.Stop(p.applies.stoppedDuring(pending))
	p.resolving.Pipes.Adopt(pipes)
	err := p.leaseNames(change.Next.Spec)
	if err == nil {
		err = change.Commit()
	}
	if err != nil {
		proposed.leases.Undo()
		return api.Accepted{}, fmt.Errorf("%w; nothing was changed", err)
	}
	p.drifts.outdate(proposed.scope...)
	p.runners.Confirm(proposed.scope)
	p.driver.Offer(p.store.Snapshot().Revision, proposed.standalone)
	p.loop.Converge()
	return accepted, nil
}

// applies holds those that have begun and not yet committed. A stop does not wait for
// them, but it was asked for later, so they must not undo it.
type applies struct {
	mu      sync.Mutex
	pending map[*pendingApply]bool
}

type pendingApply struct {
	cancel  context.CancelCauseFunc
	stopped []string
}

func (a *applies) begin(ctx context.Context) (context.Context, *pendingApply) {
	a.mu.Lock()
	defer a.mu.Unlock()
	ctx, cancel := context.WithCancelCause(ctx)
	pending := &pendingApply{cancel: cancel}
	if a.pending == nil {
		a.pending = map[*pendingApply]bool{}
	}
	a.pending[pending] = true
	return ctx, pending
}

func (a *applies) end(pending *pendingApply) {
	a.mu.Lock()
	defer a.mu.Unlock()
	pending.cancel(nil)
	delete(a.pending, pending)
}

func (a *applies) noteStop(ids []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for pending := range a.pending {
		pending.stopped = append(pending.stopped, ids...)
	}
}

func (a *applies) noteDown() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for pending := range a.pending {
		pending.cancel(errors.New("`paddock down` came meanwhile, so nothing was applied"))
	}
}

func (a *applies) stoppedDuring(pending *pendingApply) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return pending.stopped
}

// Remember makes the project known, with the caller's environment for later starts. It starts nothing.
func (p *Project) Remember(_ context.Context, request api.ApplyRequest) (struct{}, error) {
	change := p.store.Begin()
	defer change.End()
	if len(change.Next.Spec.Resources) == 0 && request.Spec != nil {
		change.Next.Spec, change.Next.Digest = request.Spec, ""
	}
	if len(request.Caller) > 0 {
		change.Next.OfferCaller(request.Caller)
	}
	change.Next.Inherit = cmp.Or(change.Next.Inherit, request.Inherit)
	defer p.loop.Wake()
	return struct{}{}, change.Commit()
}
