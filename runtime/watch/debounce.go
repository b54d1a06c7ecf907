package watch

import (
	"context"
	"time"
)

const (
	// quietPeriod lets a save or a checkout finish before it is reported.
	quietPeriod = 50 * time.Millisecond
	// maxDelay keeps a steady stream of changes from going unreported.
	maxDelay = time.Second
)

// debounce calls changed with the first path of each burst, until ctx ends.
func debounce(ctx context.Context, paths <-chan string, changed func(path string)) {
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-paths:
			awaitQuiet(ctx, paths)
			if ctx.Err() == nil {
				changed(first)
			}
		}
	}
}

func awaitQuiet(ctx context.Context, paths <-chan string) {
	ctx, cancel := context.WithTimeout(ctx, maxDelay)
	defer cancel()
	for {
		select {
		case <-paths:
		case <-time.After(quietPeriod):
			return
		case <-ctx.Done():
			return
		}
	}
}
