// Package wait decides whether a wait for some resources is over, and whose
// fault it is if they did not come up. It does no I/O.
package wait

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/reconcile"
)

const (
	// A process may be allowed many more restarts, but a wait ends after this many.
	restartsToWaitFor = 5
	// However short its timeout, a resource that runs gets this long to answer a fresh probe.
	shortestConfirmation = 10 * time.Second
	// A wait is judged every heartbeat, even before its deadline is known. A judgement
	// that is late by suspendedAfter shows that the supervisor was suspended.
	heartbeat      = 500 * time.Millisecond
	suspendedAfter = time.Second
)

// A Wait is one client's patience with a project.
type Wait struct {
	began  time.Time
	settle time.Duration
	// restartsBefore holds each resource's count from when the wait first saw it.
	restartsBefore map[string]int
	// unconfirmedSince holds when the wait first saw that a fresh probe was out.
	unconfirmedSince map[string]time.Time
	// next is the last judgement's Next, and resumedAt the end of the last suspension.
	next, resumedAt time.Time
}

// Begin starts a wait. settle is how long a process with no probe must run to count as up.
func Begin(now time.Time, settle time.Duration) *Wait {
	return &Wait{began: now, settle: settle, restartsBefore: map[string]int{}, unconfirmedSince: map[string]time.Time{}}
}

// A Judgement says whether waiting longer can help and, if not, what went wrong.
type Judgement struct {
	Busy bool
	// Due is when the judgement changes with no event; zero is never.
	Due time.Time
	// Next is when to judge again, which is Due at the latest.
	Next time.Time
	// Failures are the root causes, by id.
	Failures []api.Failure
}

// A Goal is what is to be up, and what is to be gone.
type Goal struct{ Up, Down []string }

type judge struct {
	*Wait
	Judgement
	statuses map[string]reconcile.Status
	state    desired.State
	now      time.Time
	// causes maps each id that was judged to the root causes that keep it down.
	causes map[string][]string
	roots  map[string]*api.Failure
}

// Judge compares how the resources stand with the goal.
func (w *Wait) Judge(goal Goal, statuses map[string]reconcile.Status, state desired.State, now time.Time) Judgement {
	if !w.next.IsZero() && now.Sub(w.next) > suspendedAfter {
		w.resumedAt = now
	}
	j := &judge{Wait: w, statuses: statuses, state: state, now: now, causes: map[string][]string{}, roots: map[string]*api.Failure{}}
	for _, id := range goal.Up {
		for _, cause := range j.causesOf(id) {
			if root := j.roots[cause]; cause != id {
				root.Waiting = append(root.Waiting, id)
			}
		}
	}
	for _, id := range goal.Down {
		switch status := statuses[id]; {
		case status.Wanted:
		case status.Failure != "":
			j.fail(id, status.Failure)
		case status.Pending != "":
			j.Busy = true
		}
	}
	j.Failures = []api.Failure{}
	for _, id := range slices.Sorted(maps.Keys(j.roots)) {
		j.Failures = append(j.Failures, *j.roots[id])
	}
	if j.Busy {
		j.Next = now.Add(heartbeat)
	}
	if !j.Due.IsZero() && j.Due.Before(j.Next) {
		j.Next = j.Due
	}
	w.next = j.Next
	return j.Judgement
}

func (j *judge) causesOf(id string) []string {
	causes, judged := j.causes[id]
	if !judged {
		j.causes[id] = nil
		causes = j.examine(id)
		j.causes[id] = causes
	}
	return causes
}

func (j *judge) examine(id string) []string {
	status := j.statuses[id]
	if _, seen := j.restartsBefore[id]; !seen {
		j.restartsBefore[id] = status.Restarts
	}
	if !status.Unconfirmed {
		delete(j.unconfirmedSince, id)
	} else if j.unconfirmedSince[id].IsZero() {
		j.unconfirmedSince[id] = j.now
	}
	restarts, willRetry := status.Restarts-j.restartsBefore[id], !status.RetryAt.IsZero()
	switch {
	case status.Failure != "":
		return j.fail(id, status.Failure)
	case !status.Wanted && status.Pending == "":
		return j.fail(id, fmt.Sprintf("it was stopped; run `paddock start %s`", id))
	case len(status.WaitsOn) > 0:
		return j.inherited(status.WaitsOn)
	case status.State == reconcile.Crashed && restarts >= restartsToWaitFor && willRetry:
		return j.fail(id, status.Reason+" (it keeps restarting)")
	case status.State == reconcile.Done && willRetry:
		// It ends and is started again by design.
	case status.Pending != "" || willRetry:
		j.Busy = true
	case status.Lent:
		// Only the user knows when it will listen.
	case status.Unconfirmed && (status.State == reconcile.Ready || status.State == reconcile.Unhealthy):
		if limit := max(status.Timeout, shortestConfirmation); !j.waitFor(limit, j.unconfirmedSince[id]) {
			return j.fail(id, strings.TrimSuffix(fmt.Sprintf("not ready after %s, and still running: %s", limit, status.Reason), ": "))
		}
	case status.State == reconcile.Crashed || status.State == reconcile.Unhealthy || status.State == reconcile.Stopped || status.State == reconcile.Blocked:
		return j.fail(id, status.Reason)
	case status.State == reconcile.Starting:
		from := status.StartedAt
		if j.began.After(from) && !j.isOptional(id) {
			from = j.began
		}
		if !j.waitFor(status.Timeout, from) {
			return j.fail(id, strings.TrimSuffix(fmt.Sprintf("not ready after %s, and still running: %s", status.Timeout, status.Reason), ": "))
		}
	case status.State == reconcile.Ready && status.Unproven && restarts <= restartsToWaitFor:
		j.waitUntil(status.StartedAt.Add(j.settle))
	}
	return nil
}

// inherited returns the failures that a waiting resource cannot get past.
func (j *judge) inherited(needs []string) []string {
	var causes []string
	for _, need := range needs {
		// The loop goes on without an optional need that has failed.
		if failed := j.causesOf(need); !j.isOptional(need) {
			causes = append(causes, failed...)
		}
	}
	if len(causes) == 0 {
		j.Busy = true
	}
	slices.Sort(causes)
	return slices.Compact(causes)
}

func (j *judge) isOptional(id string) bool {
	resource := j.state.Spec.Resource(id)
	return resource != nil && resource.Optional
}

// waitFor is waitUntil for a time limit. After a suspension the limit starts
// anew, since the resource most likely stood still too.
func (j *judge) waitFor(limit time.Duration, from time.Time) bool {
	if j.resumedAt.After(from) {
		from = j.resumedAt
	}
	return j.waitUntil(from.Add(limit))
}

// waitUntil reports whether the deadline is still to come.
func (j *judge) waitUntil(deadline time.Time) bool {
	if !deadline.After(j.now) {
		return false
	}
	j.Busy = true
	if j.Due.IsZero() || deadline.Before(j.Due) {
		j.Due = deadline
	}
	return true
}

func (j *judge) fail(id, reason string) []string {
	state := cmp.Or(j.statuses[id].State, reconcile.Stopped)
	j.roots[id] = &api.Failure{ID: id, State: state, Reason: reason, Optional: j.isOptional(id) && j.state.IsWanted(id), Waiting: []string{}}
	return []string{id}
}
