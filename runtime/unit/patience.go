package unit

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/paddock-run/paddock/probes"
)

const (
	// Some containers have a pid 1 that reaps only every second or two.
	reapPatience = 3 * time.Second
	// A daemon binds its port within this long of detaching.
	bindPatience = 2 * time.Second
)

// neverReaped is set once pid 1 has outlasted reapPatience, so that no other stop waits for it.
var neverReaped atomic.Bool

// awaitReaping waits until killed processes are not even zombies. They had no
// time to remove their pid files, which the next start would take for live.
func awaitReaping(killed []probes.Process) {
	if len(killed) == 0 || neverReaped.Load() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), reapPatience)
	defer cancel()
	exists := func(p probes.Process) bool { now, _ := probes.Lookup(p.PID); return now.Identity == p.Identity }
	if probes.Poll(ctx, func() bool { return !slices.ContainsFunc(killed, exists) }) != nil {
		neverReaped.Store(true)
	}
}

// awaitBinding waits a moment for a detached process to bind a declared port. It returns those that are still detached.
func (u *Unit) awaitBinding() (detached []probes.Process) {
	u.mu.Lock()
	scope := u.scope
	u.mu.Unlock()
	if len(scope.Ports) == 0 || scope.SessionOnly || scope.Daemons {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), bindPatience)
	defer cancel()
	_ = probes.Poll(ctx, func() bool {
		found, err := u.confirmedLook()
		if detached = found.detached; err != nil || len(detached) == 0 {
			return true
		}
		// If the ports cannot be read, the wait goes on.
		holders, _ := portHolders(scope.Ports, found.members)
		return len(holders) > 0
	})
	return detached
}

func hasNewcomer(now, before []probes.Process) bool {
	return slices.ContainsFunc(now, func(p probes.Process) bool {
		return !slices.ContainsFunc(before, func(earlier probes.Process) bool { return earlier.Identity == p.Identity })
	})
}
