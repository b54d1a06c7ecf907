//go:build unix

package kind

import (
	"context"
	"time"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

const (
	// serverRestarts is how many quick failures in a row are restarted.
	serverRestarts = 5
	// serverTimeout is how long `up` waits for a server, recovery and installs included.
	serverTimeout = 5 * time.Minute
)

// A Server is the record of a resource that is started and then has its contents
// brought in line with the file, such as a database cluster.
type Server struct {
	Life
	// Converged is true once its contents have been brought in line, or that has failed with Problem.
	Converged bool   `json:"converged,omitempty"`
	Problem   string `json:"problem,omitempty"`
	// Failure is why it did not start.
	Failure string `json:"failure,omitempty"`

	// DiedAt is when this supervisor found it dead.
	DiedAt time.Time `json:"-"`
}

// A Sighting is what the machine shows of a Server, with the kind's own words for it.
type Sighting struct {
	Live bool
	// Stopping and Converging are the reasons to give while it does so.
	Stopping, Converging string
	// Unready, if set, is the state of one that runs and does not answer.
	Unready       reconcile.State
	UnreadyReason string
	// Ended is the state of one that has gone: Crashed, or Stopped if someone meant it.
	Ended       reconcile.State
	EndedReason string
	// Restartable is false for one that paddock never started.
	Restartable bool
	// StableAfter is how long it must have run for its death not to count as a quick failure.
	StableAfter time.Duration
}

// NewServer begins the record of a start. previous is that of the last start, or nil.
func NewServer(definition Definition, previous *Server, stableAfter time.Duration) Server {
	server := Server{Life: NewLife(definition)}
	if previous != nil && previous.Generation == server.Generation && previous.Failure == "" {
		server.ContinueFrom(previous.Life, previous.diedQuickly(stableAfter))
	}
	return server
}

func (s Server) diedQuickly(stableAfter time.Duration) bool {
	return s.DiedAt.Sub(s.StartedAt) < stableAfter
}

// Observe says where the server stands.
func (s Server) Observe(seen Sighting) reconcile.Observed {
	got := s.Observed()
	got.Live, got.Timeout = seen.Live, serverTimeout
	switch {
	case s.Stopping:
		got.State, got.Reason, got.Live = reconcile.Stopping, seen.Stopping, true
	case seen.Live && !s.Converged:
		got.State, got.Reason, got.Unfinished = reconcile.Starting, seen.Converging, s.Failure == ""
	case seen.Live && seen.Unready != "":
		got.State, got.Reason = seen.Unready, seen.UnreadyReason
	case seen.Live && s.Problem != "":
		got.State, got.Reason = reconcile.Unhealthy, s.Problem
	case seen.Live:
		got.State = reconcile.Ready
	case s.Failure != "":
		got.State, got.Reason = reconcile.Crashed, s.Failure
	default:
		got.State, got.Reason = seen.Ended, seen.EndedReason
		if seen.Ended == reconcile.Crashed && seen.Restartable {
			got.RetryAt = s.retryAt(seen.StableAfter)
		}
	}
	return got
}

// retryAt is zero once it has failed too often.
func (s Server) retryAt(stableAfter time.Duration) time.Time {
	switch {
	case !s.diedQuickly(stableAfter):
		return s.DiedAt
	case s.QuickFailures >= serverRestarts:
		return time.Time{}
	default:
		return s.DiedAt.Add(Backoff(s.QuickFailures))
	}
}

// A Repair is one difference between a server's contents and the file, and how to end it.
// `diff` prints the same list that `up` works through.
type Repair struct {
	reconcile.FieldChange
	Apply func(context.Context) error
}

// Drift lists the repairs for `diff`. With none, a server that has a problem is still tried again.
func (s Server) Drift(repairs []Repair) (drift []reconcile.FieldChange) {
	for _, repair := range repairs {
		drift = append(drift, repair.FieldChange)
	}
	if len(drift) == 0 && s.Problem != "" {
		drift = append(drift, reconcile.FieldChange{Path: "state", From: new(string(reconcile.Unhealthy)), To: new(string(reconcile.Ready))})
	}
	return drift
}

// Pause waits between two looks at a server, and ends early if its process does.
func Pause(ctx context.Context, pace time.Duration, process probes.Identity) {
	ctx, cancel := context.WithTimeout(ctx, pace)
	defer cancel()
	if process.PID == 0 {
		<-ctx.Done()
		return
	}
	_, _, _ = probes.AwaitExit(ctx, process)
}
