// Package await waits for work that cannot itself be interrupted.
package await

import (
	"context"

	"github.com/paddock-run/paddock/internal/base/stack"
)

// Result returns what work returns, or gives up on it when ctx ends. Work that is
// given up on runs to its end, so it must be safe to leave behind.
func Result[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		stack.Grow()
		value, err := work()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
