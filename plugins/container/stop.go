//go:build unix

package container

import (
	"context"
	"fmt"
	"time"

	"github.com/paddock-run/paddock/plugins/container/internal/engine"
)

// Stop implements kind.Runner.
func (r *runner) Stop(ctx context.Context, id string) error {
	in := r.get(id)
	if in == nil {
		return r.clients.Stop(ctx, id)
	}
	_, err := r.look(ctx, in.record.Get().Engine, fresh)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("it may still run, since %w; or forget it with `paddock stop --force %s`", err, id)
	}
	if _, traced := r.clients.Observe(id); traced {
		err = r.clients.Stop(ctx, id)
	} else {
		err = r.remove(ctx, id)
	}
	if silence := r.silence(); err != nil && silence != nil && ctx.Err() != nil {
		r.host.Notify(id, "is forgotten, and its container may still run: "+silence.Error())
	} else if err != nil {
		return err
	}
	return r.Forget(id)
}

// remove stops and deletes whatever has a resource's labels, and returns nil only once the engine lists none.
// When ctx ends, so does the grace.
func (r *runner) remove(ctx context.Context, id string) error {
	in := r.get(id)
	if in == nil {
		return nil
	}
	const limit = 10 * time.Second
	rec, steady := in.record.Get(), context.WithoutCancel(ctx)
	var failure error
	var deadline time.Time
	for {
		all, err := r.look(ctx, rec.Engine, 0)
		found := in.own(all)
		if err != nil || len(found) == 0 {
			return err
		}
		if !deadline.IsZero() && time.Now().After(deadline) {
			return fmt.Errorf("%s still has its container %s: %w", rec.Engine.Name(), rec.Name, failure)
		}
		for _, c := range found {
			if c.State == engine.Paused {
				_ = rec.Engine.Unpause(steady, c.ID)
			}
			if deadline.IsZero() && (c.State == engine.Running || c.State == engine.Paused) {
				_ = rec.Engine.Stop(ctx, c.ID, rec.Grace)
			}
			// This fails if the engine is removing it already, which the next look shows.
			failure = rec.Engine.Remove(steady, c.ID)
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(limit)
		}
	}
}
