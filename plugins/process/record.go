//go:build unix

package process

import (
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

// A record is all that is stored of one process. It is written before the
// spawn, so that no death of the supervisor loses a unit.
type record struct {
	kind.Life
	ID     string      `json:"id"`
	Boot   string      `json:"boot"`
	Launch launch      `json:"launch"`
	Handle unit.Handle `json:"handle"`
	// FirstSeq is where its output begins in the log.
	FirstSeq uint64    `json:"first_seq,omitempty"`
	ReadyAt  time.Time `json:"ready_at,omitzero"`
	// QuickSuccesses counts such ends in a row before this start.
	QuickSuccesses int `json:"quick_successes,omitempty"`
	// TerminalKept is true while the keeper is known to hold its terminal.
	TerminalKept bool `json:"terminal_kept,omitempty"`
	// CommandSucceeded is true once the command itself has exited with 0.
	CommandSucceeded bool    `json:"command_succeeded,omitempty"`
	Ending           *ending `json:"ending,omitempty"`
	// Watched is nil with no `watch`.
	Watched *baseline `json:"watched,omitempty"`

	Now condition `json:"-"`
}

// A condition is how a running process is doing. It is found by looking, and never stored.
type condition struct {
	Health reconcile.State
	Reason string
	PID    int
	// AskedAt is when an apply asked for a fresh probe. It is zero once there is a verdict.
	AskedAt time.Time
	// Outdated names a change to its watched files that no watch saw.
	Outdated string
}

// An ending is how a process ended by itself.
type ending struct {
	Exit   unit.Exit `json:"exit"`
	Reason string    `json:"reason"`
	// ErrorLine is the part of Reason that the process printed.
	ErrorLine string `json:"error_line,omitempty"`
	// Premature is true for a server that exited with 0 before it was ever ready.
	Premature bool `json:"premature,omitempty"`
	// Quick is true if it counts towards max_restarts.
	Quick   bool      `json:"quick,omitempty"`
	RetryAt time.Time `json:"retry_at,omitzero"`
	// Cleared is true once nothing is left to stop.
	Cleared bool `json:"cleared,omitempty"`
}

func (e *ending) succeeded() bool { return e.Exit.Success() && !e.Premature }

func (l launch) command(args []string) unit.Command {
	return unit.Command{Args: args, Dir: l.Dir, Env: l.Env.Strings(), Inherit: l.Inherit}
}

// livesElsewhere is true if its server is expected outside its unit, as in a container.
func (l launch) livesElsewhere() bool { return l.Client || len(l.Policy.StopArgs) > 0 }

func (l launch) scope() unit.Scope {
	scope := unit.Scope{SessionOnly: l.Policy.SessionOnly, Daemons: l.Daemon}
	for _, port := range l.Ports {
		scope.Ports = append(scope.Ports, port)
	}
	return scope
}

func (l launch) input() unit.Input {
	switch {
	case l.TTY:
		return unit.TerminalInput
	case l.Job:
		return unit.NoInput
	default:
		return unit.OpenInput
	}
}

func (r *record) finished() bool {
	return r.Launch.Job && r.Ending != nil && r.Ending.succeeded()
}

func (r *record) durable() bool { return r.finished() && r.Launch.HasInputs && r.Ending.Cleared }

const (
	// A process that ends after it has been ready for this long did not fail quickly.
	stableAfter = 10 * time.Second
	// After a success the wait only keeps `restart: always` from spinning.
	longestWaitAfterSuccess = time.Second
)

// retryDelay returns the wait before a restart, given the quick failures in a
// row before this end, and false if there is to be none.
func (p policy) retryDelay(succeeded bool, quickFailures int) (time.Duration, bool) {
	delay := kind.Backoff(quickFailures)
	if succeeded {
		return min(delay, longestWaitAfterSuccess), p.Restart == spec.RestartAlways
	}
	return delay, p.Restart != spec.RestartNo && quickFailures < p.MaxRestarts
}
