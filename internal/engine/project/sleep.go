package project

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

// usage says how long a project has been unused.
type usage struct {
	// mu is also held while the project is put to sleep, so that no use begins unseen.
	mu    sync.Mutex
	users int
	last  time.Time
	// wakes counts those that are under way.
	wakes atomic.Int32
	// watching starts the one goroutine that looks, and rearm tells it that the state has changed.
	watching sync.Once
	rearm    chan struct{}
}

// Use keeps the project from falling asleep until end is called.
func (p *Project) Use() (end func()) {
	u := &p.usage
	u.mu.Lock()
	defer u.mu.Unlock()
	u.users++
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.users, u.last = u.users-1, time.Now()
	}
}

// watchUsage counts a change of the state as use.
func (p *Project) watchUsage(state desired.State) {
	if state.Spec.IdleLimit() == 0 {
		return
	}
	p.Use()()
	p.usage.watching.Do(func() { go p.sleepWhenUnused() })
	select {
	case p.usage.rearm <- struct{}{}:
	default:
	}
}

// sleepWhenUnused returns when the project is closed. While that sleeps, so does this.
func (p *Project) sleepWhenUnused() {
	// A connection is seen only if it is open at one of these looks.
	const looksInLimit, longestPause = 8, 10 * time.Second
	for {
		var due <-chan time.Time
		state := p.State()
		if needed, _ := p.NeedsProxy(); needed && !state.Asleep && state.Spec.IdleLimit() > 0 {
			due = time.After(min(max(state.Spec.IdleLimit()/looksInLimit, 10*time.Millisecond), longestPause))
		}
		select {
		case <-p.ctx.Done():
			return
		case <-p.usage.rearm:
		case <-due:
			if p.isAtWork() {
				p.Use()()
			} else {
				p.sleepIfDue()
			}
		}
	}
}

// isAtWork looks for the uses that do not announce themselves. A look that fails counts as one.
func (p *Project) isAtWork() bool {
	state, view := p.State(), p.view()
	// With the proxy's port taken, no request could wake it.
	if len(state.Holders()) > 0 || !p.shared.ProxyServes.Load() {
		return true
	}
	var ports []int
	for id, status := range view.Resources {
		resource := state.Spec.Resource(id)
		if resource == nil || resource.StandIn != "" || !status.Live {
			continue
		}
		if traits := p.shared.Kinds.Traits(resource); traits.Job || status.Lent || status.Pending != "" && status.Failure == "" {
			return true
		} else if !traits.External {
			ports = slices.AppendSeq(ports, maps.Values(status.Ports))
		}
	}
	// Data that is being copied or set up is not live yet.
	for _, status := range view.Resources {
		if status.State == reconcile.Starting && !status.Live {
			return true
		}
	}
	used, err := probes.IsConnectedTo(ports, func() ([]probes.Process, error) {
		table, err := probes.Snapshot()
		if err != nil {
			return nil, err
		}
		self, _ := probes.Lookup(os.Getpid())
		own := []probes.Process{self}
		for id, status := range view.Resources {
			own = append(own, p.runners.Members(status.Kind, id, table)...)
		}
		return own, nil
	})
	return used || err != nil
}

func (p *Project) sleepIfDue() {
	u := &p.usage
	u.mu.Lock()
	defer u.mu.Unlock()
	change := p.store.Begin()
	defer change.End()
	limit := change.Next.Spec.IdleLimit()
	if u.users > 0 || limit == 0 || time.Since(u.last) < limit || len(change.Next.Wanted) == 0 {
		return
	}
	change.Next.Asleep, change.Next.Failed = true, map[string]bool{}
	for id, status := range p.view().Resources {
		if status.State == reconcile.Crashed && !status.Live && status.RetryAt.IsZero() {
			change.Next.Failed[id] = true
		}
	}
	p.notify("", "unused for "+limit.String()+", so it sleeps until the next request")
	p.commitLess(change)
}

// wake starts all that slept. It works on a full disk too.
func (p *Project) wake(why string) {
	change := p.store.Begin()
	defer change.End()
	if !change.Next.Asleep {
		return
	}
	change.Next.Asleep = false
	p.shared.Log.Info("wake", "project", p.ID, "cause", why)
	p.usage.wakes.Add(1)
	p.commitLess(change)
	go func(ids []string) {
		defer p.usage.wakes.Add(-1)
		_ = p.awaitUp(p.ctx, ids)
	}(slices.Collect(maps.Keys(change.Next.Wanted)))
}

func (p *Project) awaitUp(ctx context.Context, ids []string) error {
	return p.Follow(ctx, api.FollowRequest{Goal: api.Goal{Up: ids}}, func(api.Event) error { return nil })
}

// wakeFor returns once what a command names is up or, if it names nothing, all that keeps
// data. If one of those fails, the command meets that failure itself.
func (p *Project) wakeFor(ctx context.Context, request api.EnvRequest) error {
	if p.loop == nil || p.State().Spec.IdleLimit() == 0 {
		return nil
	}
	defer p.Use()()
	if request.User.PID != 0 {
		go func(end func()) {
			defer end()
			_, _, _ = probes.AwaitExit(p.ctx, request.User)
		}(p.Use())
	}
	if p.wake("a command needs it"); p.usage.wakes.Load() == 0 {
		return nil
	}
	state := p.State()
	ids, _ := state.Spec.Select(request.Names)
	return p.awaitUp(ctx, slices.DeleteFunc(state.Spec.WithNeeds(ids), func(id string) bool {
		return !state.IsWanted(id) || len(request.Names) == 0 && !p.shared.Kinds.Traits(state.Spec.Resource(id)).HasContents
	}))
}
