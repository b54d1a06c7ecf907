//go:build unix

package container

import (
	"context"
	"time"
)

// network is the one on which a project's containers reach each other by name. It lasts while any is there.
type network struct {
	// turn guards madeAt, and keeps the last container's end apart from the next one's start.
	turn   turn
	madeAt time.Time
}

// join is for a container that has a record already, and is about to start.
func (r *runner) join(ctx context.Context, rec record) error {
	done, err := r.network.turn.take(ctx)
	if err != nil {
		return err
	}
	defer done()
	r.watch(rec.Engine, rec.Owner)
	if time.Since(r.network.madeAt) < fresh {
		return nil
	}
	if err = rec.Engine.EnsureNetwork(ctx, rec.Network, rec.Owner); err == nil {
		r.network.madeAt = time.Now()
	}
	return err
}

// releaseIfUnused leaves nothing of a project in the engine but its volumes and images.
func (r *runner) releaseIfUnused(last record) {
	done, _ := r.network.turn.take(context.Background())
	defer done()
	if len(r.all()) > 0 || r.host.ReadOnly {
		return
	}
	isSilent := r.silence() != nil
	r.stopWatching()
	r.network.madeAt = time.Time{}
	if !isSilent {
		// If a stranger has joined it, it stays.
		_ = last.Engine.RemoveNetwork(context.Background(), last.Network)
	}
}
