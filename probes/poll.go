package probes

import (
	"context"
	"time"
)

// Pace returns how long to pause before looking again at something that has
// been awaited for so long. A small share of the wait so far bounds both the
// added latency and the number of looks.
func Pace(waited time.Duration) time.Duration {
	return min(max(waited/16, time.Millisecond), 250*time.Millisecond)
}

// Poll looks until done reports true, or returns the context's error.
func Poll(ctx context.Context, done func() bool) error {
	for began := time.Now(); !done(); {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(Pace(time.Since(began))):
		}
	}
	return nil
}
