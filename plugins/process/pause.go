//go:build unix

package process

import (
	"context"
	"errors"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A small server listens within quickStart. On Linux, Go's timers wait a millisecond
// at least, which would add a large share of that to each link of a chain of needs.
const (
	quickStart = 16 * time.Millisecond
	quickPace  = 250 * time.Microsecond
	// Hardly any server listens sooner, and a probe would only take the processor from it.
	quickestStart = 2500 * time.Microsecond
)

// pause waits between two probes, unless there is a reason to look sooner.
func (in *instance) pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-in.logProbe.news():
	case <-in.probeNow:
	case <-time.After(duration):
	}
}

// mayBeAboutToListen is true of a server that has just started and refuses connections.
// Those never reach it, so trying often puts nothing in its log.
func mayBeAboutToListen(probeErr error, startedAt time.Time) bool {
	return errors.Is(probeErr, syscall.ECONNREFUSED) && time.Since(startedAt) < quickStart
}

// pausingBriefly admits one probe at a time. The pause takes a thread, and
// when many servers start together the processor is better left to them.
var pausingBriefly sync.Mutex

// pauseBriefly waits until the next quick probe is due, or reports false at once.
func pauseBriefly(startedAt time.Time) (paused bool) {
	if !pausingBriefly.TryLock() {
		return false
	}
	defer pausingBriefly.Unlock()
	limit := unix.NsecToTimeval(int64(max(quickPace, quickestStart-time.Since(startedAt))))
	_, _ = unix.Select(0, nil, nil, nil, &limit)
	return true
}
