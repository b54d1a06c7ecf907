package daemon

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

const stopGrace = 15 * time.Second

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
			err = failures.Join(err, removeErr)
		}
	}
	return result, err
}

// Halt is Stop for the processes alone.
func (r Record) Halt(ctx context.Context) (Stopped, error) {
	var known []probes.Process
	// A look keeps what earlier ones have seen, since a child loses its trail when its parent exits.
	look := func() ([]probes.Process, error) {
		table, err := probes.Snapshot()
		if err != nil {
			return nil, err
		}
		known = slices.DeleteFunc(known, func(p probes.Process) bool { return !p.Alive() })
		for _, p := range guard.Members(table, r.PID, r.Home) {
			if !slices.ContainsFunc(known, func(seen probes.Process) bool { return seen.Identity == p.Identity }) {
				known = append(known, p)
			}
		}
		return known, nil
	}
	first, err := look()
	if err != nil {
		return Stopped{}, err
	}
	if len(first) == 0 {
		holder, exists := probes.Lookup(r.PID)
		return Stopped{Stranger: exists && !holder.Zombie}, nil
	}
	ladder := unit.Ladder{Look: look, Steps: unit.TermThenKill(stopGrace), Wait: unit.AwaitAll}
	return Stopped{WasRunning: true}, ladder.Stop(ctx)
}
