//go:build unix

package kind

import (
	"time"

	"github.com/paddock-run/paddock/reconcile"
)

// A Life is the part of a record that every kind has.
type Life struct {
	// Fields, Generation and Needs are those it was started or last updated with.
	Fields     []reconcile.Field `json:"fields,omitempty"`
	Generation uint64            `json:"generation,omitempty"`
	Needs      []string          `json:"needs,omitempty"`
	StartedAt  time.Time         `json:"started_at"`
	// Restarts counts the automatic ones that led to this start.
	Restarts int `json:"restarts,omitempty"`
	// QuickFailures counts such ends in a row before this start.
	QuickFailures int  `json:"quick_failures,omitempty"`
	Stopping      bool `json:"stopping,omitempty"`
}

// NewLife begins now.
func NewLife(definition Definition) Life {
	return Life{Fields: definition.Fields, Generation: definition.Generation, Needs: definition.Needs, StartedAt: time.Now()}
}

// ContinueFrom carries the counts over an automatic restart.
func (l *Life) ContinueFrom(previous Life, failedQuickly bool) {
	l.Restarts, l.QuickFailures = previous.Restarts+1, 1
	if failedQuickly {
		l.QuickFailures += previous.QuickFailures
	}
}

// Observed begins an observation with what the record says.
func (l Life) Observed() reconcile.Observed {
	return reconcile.Observed{Fields: l.Fields, Generation: l.Generation, Needs: l.Needs, StartedAt: l.StartedAt, Restarts: l.Restarts}
}

const (
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 30 * time.Second
)

// Backoff returns the wait before a restart, given the quick failures in a row before this one.
// The first restart is at once, and then the wait doubles.
func Backoff(quickFailures int) time.Duration {
	if quickFailures == 0 {
		return 0
	}
	const mostDoublings = 16
	return min(firstBackoff<<min(quickFailures-1, mostDoublings), longestBackoff)
}
