package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

const stopGrace, killLimit = 15 * time.Second, 10 * time.Second

// Stopped is what a stop found.
type Stopped struct {
	// WasRunning is false for a daemon that had died.
	WasRunning bool
	// Stranger is true if another process has its pid by now.
	Stranger bool
}

// Stop ends a daemon's whole tree, confirms that, and removes its record and,
// unless that is to be kept, its home. When ctx ends, so does the grace.
func (s Store) Stop(ctx context.Context, r Record) (Stopped, error) {
	result, err := r.Halt(ctx)
	if err != nil {
		return result, err
	}
	if !r.KeepHome {
		err = s.Env.RemoveHome(r.Home)
	}
	// A record that has been replaced meanwhile is the next daemon's.
	if now, _ := s.Load(r.Name); now != nil && now.StartedAt == r.StartedAt {
		if removeErr := os.Remove(s.path(r.Name)); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	return result, err
}

// Halt is Stop for the processes alone.
func (r Record) Halt(ctx context.Context) (Stopped, error) {
	left := r.Members()
	holder, exists := probes.Lookup(r.PID)
	result := Stopped{WasRunning: len(left) > 0, Stranger: len(left) == 0 && exists && !holder.Zombie}
	if left = r.signalUntilGone(ctx, left, syscall.SIGTERM, stopGrace); len(left) > 0 {
		left = r.signalUntilGone(context.WithoutCancel(ctx), left, syscall.SIGKILL, killLimit)
	}
	if len(left) > 0 {
		return result, fmt.Errorf("cannot stop %s: still there after SIGKILL", unit.Describe(left))
	}
	return result, nil
}

// signalUntilGone remembers what it has seen, since a child loses its trail when its parent exits.
func (r Record) signalUntilGone(ctx context.Context, left []probes.Process, signal syscall.Signal, limit time.Duration) []probes.Process {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for len(left) > 0 && ctx.Err() == nil {
		for _, p := range left {
			_ = unit.Signal(p.Identity, signal)
			_ = unit.Signal(p.Identity, syscall.SIGCONT)
		}
		for _, p := range left {
			_, _, _ = probes.AwaitExit(ctx, p.Identity)
		}
		left = slices.DeleteFunc(left, func(p probes.Process) bool { return !p.Alive() })
		for _, p := range r.Members() {
			if !slices.ContainsFunc(left, func(known probes.Process) bool { return known.Identity == p.Identity }) {
				left = append(left, p)
			}
		}
	}
	return left
}
