//go:build unix

package process

import (
	"context"
	"sync"
)

// A task is a goroutine that can be halted and waited for.
type task struct {
	// guard runs the work, and deals with its panic.
	guard  func(work func())
	mu     sync.Mutex
	cancel context.CancelFunc
	done   chan struct{}
}

// start halts the task if it runs, and runs work in its place.
func (t *task) start(work func(context.Context)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.haltLocked()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	t.cancel, t.done = cancel, done
	go func() {
		defer close(done)
		t.guard(func() { work(ctx) })
	}()
}

// await returns when the task has ended by itself, or ctx has.
func (t *task) await(ctx context.Context) {
	t.mu.Lock()
	done := t.done
	t.mu.Unlock()
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

func (t *task) halt() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.haltLocked()
}

func (t *task) haltLocked() {
	if t.cancel != nil {
		t.cancel()
		<-t.done
	}
}
