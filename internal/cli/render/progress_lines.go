//go:build unix

package render

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

// This file decides which lines Progress prints where there is no board.

const (
	// reasonPace is the least time between two reasons for one state.
	reasonPace = 2 * time.Second
	// recovery is how long a process that kept crashing must be ready before that is news.
	recovery = 2 * time.Second
)

// told is what plain lines have said of one resource.
type told struct {
	// reasons are those given for its present state or during its retries, the last of them at reasonAt.
	reasons  []string
	reasonAt time.Time
	// crash is the failure that it is retrying after. Until it recovers or fails otherwise, nothing is news.
	crash string
}

// crashOf ignores what differs from try to try: times, pids, and a remark that there will be no more.
func crashOf(r api.Resource) string {
	reason, _, _ := strings.Cut(api.Value(r.Reason), " (gave up")
	return number(api.Value(r.ExitCode)) + " " + strings.Join(strings.FieldsFunc(reason, unicode.IsDigit), "")
}

// isRetry takes in a new state, and reports whether it only repeats an earlier try.
func (r *row) isRetry() bool {
	switch {
	case r.State == reconcile.Crashed:
		before := r.told.crash
		r.told.crash = crashOf(r.Resource)
		return r.Restarts > 0 && r.told.crash == before
	case r.told.crash != "" && (r.State == reconcile.Starting || r.State == reconcile.Ready && r.Restarts > 0):
		// A start with no restarts is the first retry, or else was asked for and gets a line when it ends.
		return true
	default:
		r.told = told{}
		return false
	}
}

// changeLine returns the line for a state that has just begun.
func (p *Progress) changeLine(r *row) string {
	if r.isRetry() || r.State == reconcile.Waiting && r.Reason == nil {
		return ""
	}
	if patience[r.State] > 0 || r.State == reconcile.Blocked && len(p.blockedLike(r)) > 1 {
		return p.line(r, false)
	}
	return p.explain(r)
}

// laterLine returns what has become worth saying of a state that lasts.
func (p *Progress) laterLine(r *row) string {
	lasted := time.Since(r.since)
	switch {
	case r.State == reconcile.Ready && r.told.crash != "" && lasted > recovery:
		r.told.crash = ""
		return p.explain(r)
	case r.Reason == nil || slices.Contains(r.told.reasons, *r.Reason) || time.Since(r.told.reasonAt) < reasonPace:
		return ""
	case r.State == reconcile.Blocked && lasted > reasonPace:
		// A shared cause is left for the end of the wait, unless that is long in coming.
		for _, other := range p.blockedLike(r) {
			other.told.reasons = append(other.told.reasons, *r.Reason)
		}
		return p.explain(r)
	case patience[r.State] > 0 && lasted > patience[r.State], r.State == reconcile.Unhealthy, r.State == reconcile.Waiting:
		return p.explain(r)
	default:
		return ""
	}
}

func (p *Progress) explain(r *row) string {
	// A reason with a time in it never repeats, so only the last few are kept.
	const remembered = 8
	r.told.reasons = append(r.told.reasons[max(len(r.told.reasons)-remembered, 0):], api.Value(r.Reason))
	r.told.reasonAt = time.Now()
	return p.line(r, true)
}

// blockedLike returns the rows that are blocked for the same reason as r, with r among them.
func (p *Progress) blockedLike(r *row) []*row {
	return slices.DeleteFunc(slices.Clone(p.order), func(other *row) bool {
		return other.State != reconcile.Blocked || api.Value(other.Reason) != api.Value(r.Reason)
	})
}
