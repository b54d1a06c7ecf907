package service

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

// A process may be allowed many more restarts, but a wait ends after this many.
const restartsToWaitFor = 5

// A wait is one client's patience with a project.
type wait struct {
	began  time.Time
	settle time.Duration
	// restartsBefore holds each resource's count from when the wait first saw it.
	restartsBefore map[string]int
}

// A judgement says whether waiting longer can help and, if not, what went wrong.
type judgement struct {
	busy bool
	// due is when the judgement changes with no event; zero is never.
	due      time.Time
	failures []api.Failure
}

type judge struct {
	wait
	judgement
	view    *reconcile.View
	desired desired
	now     time.Time
	// causes maps each id that was judged to the root causes that keep it down.
	causes map[string][]string
	roots  map[string]*api.Failure
}

func (w wait) judge(view *reconcile.View, d desired, up, down []string) judgement {
	j := &judge{wait: w, view: view, desired: d, now: time.Now(), causes: map[string][]string{}, roots: map[string]*api.Failure{}}
	for _, id := range up {
		for _, cause := range j.causesOf(id) {
			if root := j.roots[cause]; cause != id {
				root.Waiting = append(root.Waiting, id)
			}
		}
	}
	for _, id := range down {
		switch status := view.Resources[id]; {
		case status.Wanted:
		case status.Failure != "":
			j.fail(id, status.Failure)
		case status.Pending != "":
			j.busy = true
		}
	}
	j.failures = []api.Failure{}
	for _, id := range slices.Sorted(maps.Keys(j.roots)) {
		j.failures = append(j.failures, *j.roots[id])
	}
	return j.judgement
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
	status := j.view.Resources[id]
	if _, seen := j.restartsBefore[id]; !seen {
		j.restartsBefore[id] = status.Restarts
	}
	switch {
	case status.Failure != "":
		return j.fail(id, status.Failure)
	case !status.Wanted && status.Pending == "":
		return j.fail(id, fmt.Sprintf("it was stopped; run `paddock start %s`", id))
	case len(status.WaitsOn) > 0:
		return j.inherited(status.WaitsOn)
	case status.State == reconcile.Crashed && status.Restarts-j.restartsBefore[id] >= restartsToWaitFor && !status.RetryAt.IsZero():
		return j.fail(id, status.Reason+" (it keeps restarting)")
	case status.State == reconcile.Done && !status.RetryAt.IsZero():
		// It ends and is started again by design.
	case status.Pending != "" || !status.RetryAt.IsZero():
		j.busy = true
	case status.State == reconcile.Crashed || status.State == reconcile.Unhealthy || status.State == reconcile.Stopped:
		return j.fail(id, status.Reason)
	case status.State == reconcile.Starting:
		from := slices.MaxFunc([]time.Time{j.began, status.StartedAt}, time.Time.Compare)
		if j.isOptional(id) {
			from = status.StartedAt
		}
		if !j.waitUntil(from.Add(status.Timeout)) {
			return j.fail(id, strings.TrimSuffix(fmt.Sprintf("not ready after %s, and still running: %s", status.Timeout, status.Reason), ": "))
		}
	case status.State == reconcile.Ready && status.Unproven && status.Restarts-j.restartsBefore[id] <= restartsToWaitFor:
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
		j.busy = true
	}
	slices.Sort(causes)
	return slices.Compact(causes)
}

func (j *judge) isOptional(id string) bool {
	resource := j.desired.Spec.Resource(id)
	return resource != nil && resource.Optional
}

func (j *judge) waitUntil(deadline time.Time) bool {
	if !deadline.After(j.now) {
		return false
	}
	if j.busy = true; j.due.IsZero() || deadline.Before(j.due) {
		j.due = deadline
	}
	return true
}

func (j *judge) fail(id, reason string) []string {
	state := j.view.Resources[id].State
	if state == "" {
		state = reconcile.Stopped
	}
	j.roots[id] = &api.Failure{ID: id, State: state, Reason: reason, Optional: j.isOptional(id) && j.desired.isWanted(id), Waiting: []string{}}
	return []string{id}
}
