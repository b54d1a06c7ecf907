//go:build unix

package container

import (
	"context"
	"sync"
	"time"
)

// A turn is a lock for which a cancelled start does not wait.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) (done func(), err error) {
	select {
	case t <- struct{}{}:
		return func() { <-t }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// recent lets containers that start together share one call to the engine. The zero value is ready.
type recent[T any] struct {
	mu    sync.Mutex
	calls map[string]*call[T]
}

type call[T any] struct {
	// since is when it began, or when it failed. One that failed at once is not kept.
	since time.Time
	done  chan struct{}
	value T
	err   error
}

// get returns the answer of a call that began within maxAge, and else makes one.
func (r *recent[T]) get(key string, maxAge time.Duration, ask func() (T, error)) (T, error) {
	r.mu.Lock()
	c := r.calls[key]
	isNew := c == nil || time.Since(c.since) >= maxAge
	if isNew {
		if r.calls == nil {
			r.calls = map[string]*call[T]{}
		}
		c = &call[T]{since: time.Now(), done: make(chan struct{})}
		r.calls[key] = c
	}
	r.mu.Unlock()
	if isNew {
		c.value, c.err = ask()
		if c.err != nil {
			r.failed(c)
		}
		close(c.done)
	}
	<-c.done
	return c.value, c.err
}

// failed spares each container its own wait for an engine that hangs.
func (r *recent[T]) failed(c *call[T]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(c.since) > fresh {
		c.since = time.Now()
	} else {
		c.since = time.Time{}
	}
}
