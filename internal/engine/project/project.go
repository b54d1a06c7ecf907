// Package project is one paddock.yaml at run time. It joins the project's store,
// runners and loop, and answers the requests that concern it alone.
package project

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/engine/data"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/internal/engine/driver"
	"github.com/paddock-run/paddock/internal/engine/names"
	"github.com/paddock-run/paddock/internal/engine/ports"
	"github.com/paddock-run/paddock/internal/engine/resolver"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/internal/engine/store"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/watch"
	"github.com/paddock-run/paddock/spec"
)

// Shared is what the projects of one data directory have in common.
type Shared struct {
	Settings settings.Settings
	Kinds    kind.Registry
	// ReadOnly means that there is no supervisor, so projects only look.
	ReadOnly bool
	// Evicted turns true when the data directory has been deleted.
	Evicted   atomic.Bool
	Logs      *logs.Store
	Watcher   *watch.Watcher
	Leases    *ports.Leases
	Data      data.Keeper
	Warnings  Warnings
	Checkouts *checkout.Registry
	Names     *names.Table
	// ProxyServes is false while the proxy lacks a port that it needs.
	ProxyServes atomic.Bool
	// Log is the supervisor's own.
	Log *slog.Logger
	// URL is the dashboard's. It is set before any client is served.
	URL string

	// Stranger returns an error that names the holder of a port, if it has one.
	Stranger func(port int) error
	// UpdateProxy is told when a project may have come to need the proxy, or ceased to.
	UpdateProxy func(*Project) error
	// IsOwnPort is true of a port that no request is passed on to.
	IsOwnPort func(port int) bool
	// Find returns the project of another folder.
	Find func(spec.Location) (*Project, error)
	// Changed is told of each pass of a loop, and Removed of a project that deleted itself.
	Changed func()
	Removed func(id string)
}

// A Project is safe to share.
type Project struct {
	ID        string
	shared    *Shared
	store     *store.Store
	runners   *runners.Set
	resolving resolver.Project
	driver    *driver.Driver
	// loop is nil with no supervisor.
	loop *reconcile.Loop
	// ctx ends when the project is closed, and running counts what ends with it.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	notices  noticeBoard
	warnings Warnings
	crashes  crashes
	drifts   drifts
	applies  applies
	watches  watches
	deleting deleting
	usage    usage
	// vouched maps an id to its vouching.
	vouched sync.Map
}

// Open reads a project's stored state, adopts what it records, and begins to converge.
// For a project that was never applied it writes nothing.
func Open(shared *Shared, id string) (*Project, error) {
	p := &Project{ID: id, shared: shared}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.drifts.wake, p.usage.rearm = make(chan struct{}, 1), make(chan struct{}, 1)
	var err error
	p.store, err = store.Open(store.Options{
		Dir: shared.Settings.ProjectDir(id), ReadOnly: shared.ReadOnly, Evicted: &shared.Evicted,
		TraitsOf: shared.Kinds.Traits, BeforeSave: shared.Leases.Flush, Warn: p.warnings.Add,
	})
	if err != nil {
		p.cancel()
		return nil, err
	}
	p.driver = &driver.Driver{Store: p.store, Leases: shared.Leases, Wake: func() {}, View: p.view, Notify: p.notify, Observed: p.crashes.noteNow}
	p.driver.Note = func(id, text string) { shared.Logs.Note(p.ID, id, text) }
	if !shared.ReadOnly {
		p.loop = reconcile.NewLoop(p.driver)
		p.loop.Passed, p.driver.Wake = p.passed, p.loop.Wake
	}

	resumed := make(chan struct{})
	if err := p.openRunners(resumed); err != nil {
		p.cancel()
		return nil, err
	}
	for _, notice := range p.notices.since(0).notices {
		p.warnings.Add(errors.New(notice.Text))
	}
	p.resume()
	close(resumed)
	return p, nil
}

func (p *Project) openRunners(resumed <-chan struct{}) (err error) {
	shared := p.shared
	host := kind.Host{
		Project: p.ID, Dir: shared.Settings.ProjectDir(p.ID), Settings: shared.Settings, ReadOnly: shared.ReadOnly,
		Evicted: &shared.Evicted, Logs: shared.Logs, Watcher: shared.Watcher, Wake: p.driver.Wake, Notify: p.notify,
		Source: p.sourceInMain,
		// What is adopted can ask for a restart before there is a loop to make it.
		Restart: func(id, why string) {
			select {
			case <-resumed:
				p.driver.Restart(id, why)
			case <-p.ctx.Done():
			}
		},
	}
	p.runners, err = runners.Open(shared.Kinds, host, p.mainForStandIns, shared.Log.With("project", p.ID))
	p.resolving = resolver.Project{
		ID: p.ID, Location: p.store.Location, HashKey: p.store.HashKey, Runners: p.runners, Pipes: &resolve.Pipes{}, Stranger: shared.Stranger,
		Worktree: p.worktreeFor, PublicURL: p.publicURL,
	}
	p.driver.Resolver = p.resolving
	return err
}

// resume picks up where the last supervisor left off.
func (p *Project) resume() {
	change := p.store.Begin()
	defer change.End()
	next := &change.Next
	// When it is not known what was wanted, nothing that runs is taken for unwanted.
	if p.store.Lost || !p.shared.Settings.ReapOrphans {
		for id, got := range p.runners.Observe() {
			if got.Live && got.State != reconcile.Stopping && !next.IsWanted(id) {
				next.Kept[id] = true
			}
		}
	}
	for holder := range next.Holders() {
		if !holder.Alive() {
			next.Release(holder)
		}
	}
	if p.loop == nil || len(next.Kept) == len(change.Before.Kept) || change.Commit() != nil {
		change.CommitUnsaved()
	}
	if p.loop != nil {
		p.loop.Converge()
		p.running.Go(func() { p.loop.Run(p.ctx) })
		go p.watchForDrift()
		go p.updateWatches()
	}
}

// Close leaves all that runs for the next supervisor to adopt.
func (p *Project) Close() {
	p.cancel()
	p.running.Wait()
	p.runners.Close()
}

// passed is told of each pass, under the loop's lock.
func (p *Project) passed(before, after *reconcile.View) {
	var earlier map[string]reconcile.Status
	if before != nil {
		earlier = before.Resources
	}
	for id, now := range after.Resources {
		was := earlier[id]
		if now.State == was.State && now.Pending == was.Pending {
			continue
		}
		if now.State != was.State {
			p.logChange(id, was, now)
		}
		if _, canDrift := runners.As[kind.Drifting](p.runners, now.Kind); canDrift {
			p.drifts.outdate(id)
		}
	}
	for id, was := range earlier {
		if _, traced := after.Resources[id]; !traced {
			p.logChange(id, was, reconcile.Status{Observed: reconcile.Observed{State: reconcile.Stopped}})
		}
	}
	p.shared.Changed()
}

// logChange gives as the cause the change that is being made, or has just been.
func (p *Project) logChange(id string, was, now reconcile.Status) {
	p.shared.Log.Info("state", "project", p.ID, "id", id, "from", cmp.Or(was.State, "none"), "to", now.State,
		"cause", cmp.Or(now.Why, was.Why, "observed"), "reason", now.Reason, "pid", now.PID)
}

// Location returns where the project was last seen.
func (p *Project) Location() spec.Location { return p.store.Location() }

// Locate says where the project is.
func (p *Project) Locate(location spec.Location) { p.store.Locate(location) }

// SaveLocation stores where the project is, if that has changed.
func (p *Project) SaveLocation() error { return p.store.SaveIdentity() }

// Warn keeps something for the next client that changes something or asks for status.
func (p *Project) Warn(warning error) { p.warnings.Add(warning) }

// State returns what the project wants. It must not be edited.
func (p *Project) State() desired.State { return p.store.Snapshot().State }

// IsStored reports whether the project was ever applied.
func (p *Project) IsStored() bool { return p.shared.Settings.HasProject(p.ID) }

// IsListed reports whether it is one that people know: stored, and not the copy that a `check` runs on.
func (p *Project) IsListed() bool {
	return p.IsStored() && p.Location().Path != "" && !p.State().IsThrowaway()
}

// view returns how the project stands, kept resources left out.
func (p *Project) view() *reconcile.View {
	if p.loop == nil {
		return reconcile.Survey(p.driver.Desired(), p.driver.Observe())
	}
	return p.loop.View()
}

// IsBusy reports whether anything is wanted, or left to stop or delete.
func (p *Project) IsBusy() bool {
	state := p.State()
	if len(state.Wanted) > 0 || state.IsThrowaway() || p.deleting.discards.Load() > 0 {
		return true
	}
	for id := range state.Kept {
		if p.runners.Observe()[id].Live {
			return true
		}
	}
	for _, status := range p.view().Resources {
		if status.Pending != "" {
			return true
		}
	}
	return false
}

// dryResolver resolves against a state, and leaves the leases as they are.
func (p *Project) dryResolver(state desired.State) *resolver.Resolver {
	return p.resolving.Resolver(state.Clone(), p.shared.Leases.Draft(p.ID))
}

func (p *Project) notify(id, text string) { p.notices.post(api.Notice{ID: id, Text: text}) }

func (p *Project) accepted() api.Accepted {
	return api.Accepted{
		Goal:   api.Goal{Location: p.Location(), Notices: p.notices.since(math.MaxInt).count},
		LogSeq: p.shared.Logs.NextSeq(),
	}
}
