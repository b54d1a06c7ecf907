// Package driver is a project as its reconcile loop sees it: it carries out the
// loop's operations through the runners.
package driver

import (
	"context"

	"github.com/paddock-run/paddock/internal/base/await"
	"github.com/paddock-run/paddock/internal/base/stack"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/ports"
	"github.com/paddock-run/paddock/internal/engine/resolver"
	"github.com/paddock-run/paddock/internal/engine/store"
	"github.com/paddock-run/paddock/reconcile"
)

// A Driver implements reconcile.SpotDriver.
type Driver struct {
	Store    *store.Store
	Resolver resolver.Project
	Leases   *ports.Leases
	// Wake asks the loop for a pass, and View returns its last.
	Wake func()
	View func() *reconcile.View
	// Notify tells those who follow the project something about a resource.
	Notify func(id, text string)
	// Note adds a line to a resource's log.
	Note func(id, text string)
	// Observed is shown what each pass observes.
	Observed func(map[string]reconcile.Observed)

	restarts restarts
	offers   offers
}

// Desired implements reconcile.Driver.
func (d *Driver) Desired() reconcile.Desired { return d.Store.Targets() }

// Observe implements reconcile.Driver. It hides what is kept, which the loop would stop.
func (d *Driver) Observe() map[string]reconcile.Observed {
	have := d.Resolver.Runners.Observe()
	d.Observed(have)
	for id := range d.Store.Snapshot().Kept {
		delete(have, id)
	}
	return have
}

// ObserveOne implements reconcile.SpotDriver.
func (d *Driver) ObserveOne(id string) (reconcile.Observed, bool) {
	if d.Store.Snapshot().Kept[id] {
		return reconcile.Observed{}, false
	}
	return d.Resolver.Runners.ObserveOne(id)
}

// Edition implements reconcile.SpotDriver.
func (d *Driver) Edition() uint64 { return d.Store.Edition() }

// Start implements reconcile.Driver.
func (d *Driver) Start(ctx context.Context, id string) error {
	stack.Grow()
	definition, err := await.Result(ctx, func() (*kind.Definition, error) { return d.refresh(id, reconcile.Start) })
	if err != nil || definition == nil || ctx.Err() != nil {
		return err
	}
	d.noteRestart(id)
	return d.Resolver.Runners.Start(ctx, *definition)
}

// Update implements reconcile.Driver.
func (d *Driver) Update(ctx context.Context, id string) error {
	revision := d.Store.Snapshot().Revision
	definition, err := await.Result(ctx, func() (*kind.Definition, error) { return d.refresh(id, reconcile.Update) })
	if err != nil || definition == nil {
		return err
	}
	if d.needsRestart(*definition) {
		// It has changed again since the plan; the next pass sees that.
		return nil
	}
	err = d.Resolver.Runners.Update(ctx, *definition)
	if err == nil && ctx.Err() == nil {
		d.finishRecheck(id, revision)
	}
	return err
}

// Stop implements reconcile.Driver.
func (d *Driver) Stop(ctx context.Context, id string) error {
	stack.Grow()
	d.noteRestart(id)
	return d.Resolver.Runners.Stop(ctx, id)
}

// Forget implements reconcile.Driver.
func (d *Driver) Forget(id string) error { return d.Resolver.Runners.Forget(id) }

// Restart asks for a fresh start of a resource, if it is wanted.
func (d *Driver) Restart(id, why string) {
	change := d.Store.Begin()
	defer change.End()
	if !change.Next.IsWanted(id) {
		return
	}
	change.Next.AskRestart(id, d.View().Resources[id].Generation)
	d.restarts.ask(id, why)
	d.Notify(id, why+"; restarting")
	// One saved file can restart every process, so they share a write.
	change.AdjustSoon()
	d.Wake()
}

func (d *Driver) needsRestart(definition kind.Definition) bool {
	got := d.View().Resources[definition.ID]
	_, changed := reconcile.CompareFields(got.Fields, definition.Fields)
	return changed || definition.Generation > got.Generation
}
