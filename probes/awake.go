package probes

import (
	"context"
	"errors"
	"time"
)

const (
	// awakeStep is how often a timeout notes that the process still runs.
	awakeStep = 500 * time.Millisecond
	// A step that ends this late was not spent running.
	suspendedAfter = time.Second
)

// WithAwakeTimeout is context.WithTimeout, but for the time in which this
// process is suspended, as by SIGSTOP or a paused machine. What it waits for
// most likely stood still too, so that time does not count.
func WithAwakeTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	if limit <= 0 {
		cancel(context.DeadlineExceeded)
	}
	go func() {
		for left := limit; left > 0; {
			step, began := min(left, awakeStep), time.Now()
			select {
			case <-ctx.Done():
				return
			case <-time.After(step):
			}
			if took := time.Since(began); took < step+suspendedAfter {
				left -= took
			}
		}
		cancel(context.DeadlineExceeded)
	}()
	return awakeContext{ctx}, func() { cancel(nil) }
}

// An awakeContext ends with the error of an ordinary timeout.
type awakeContext struct{ context.Context }

func (c awakeContext) Err() error {
	err := c.Context.Err()
	if err != nil && errors.Is(context.Cause(c.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}
