package reconcile

import (
	"strings"
	"time"
)

// A View is how a project stood after one pass. It never changes.
type View struct {
	// Resources holds what is wanted and what has left a trace.
	Resources map[string]Status

	outdated chan struct{}
}

// A Status is an observation, with what the loop knows laid over its State and Reason.
type Status struct {
	Observed
	Wanted bool
	// Pending is the change that is still to be made, if any.
	Pending Action
	// Why is the plan's reason for it.
	Why string
	// WaitsOn lists the resources that hold up its start.
	WaitsOn []string
	// Failure is why the pending change cannot be made now.
	Failure string
}

// Outdated is closed once there is a later view.
func (v *View) Outdated() <-chan struct{} { return v.outdated }

// Survey returns the view that a pass would give, and does nothing.
func Survey(want Desired, have map[string]Observed) *View {
	return newSchedule(want, have, nil, nil, time.Now()).view()
}

func (s *schedule) view() *View {
	v := &View{Resources: make(map[string]Status, max(len(s.targets), len(s.have))), outdated: make(chan struct{})}
	for id := range s.have {
		v.Resources[id] = s.status(id)
	}
	for id := range s.targets {
		if _, seen := s.have[id]; !seen {
			v.Resources[id] = s.status(id)
		}
	}
	// A start that is no longer wanted has no trace yet, and may still leave something to stop.
	for id, op := range s.running {
		if _, seen := v.Resources[id]; !seen && op.action == Start {
			v.Resources[id] = Status{Observed: Observed{Kind: op.kind, State: Stopping}, Pending: Stop, Why: op.why}
		}
	}
	return v
}

func (s *schedule) status(id string) Status {
	target, wanted := s.targets[id]
	change := s.changes[id]
	status := Status{Observed: s.have[id], Wanted: wanted, Pending: change.Action, Why: change.Reason, Failure: s.failures[id].reason}
	if status.Kind == "" {
		status.Kind, status.State = target.Kind, Stopped
	}
	if op := s.running[id]; op != nil && status.Pending == "" {
		status.Pending, status.Why = op.action, op.why
	}
	starts := wanted && !status.Live && change.Action != "" && change.Action != Update
	if starts || target.Recheck != "" {
		status.WaitsOn = s.unmetNeeds(id)
		if holder := s.awaitedPortHolder(id); holder != "" {
			status.WaitsOn = append(status.WaitsOn, holder)
		}
	}
	// What blocks a definition may yet be made by its needs, so it counts only once they are met.
	if change.Action == Block && (status.Live || status.Finished || s.running == nil && len(status.WaitsOn) == 0) {
		status.Failure = change.Reason
	}
	switch op := s.running[id]; {
	case status.Failure != "" && starts:
		status.State, status.Reason = Blocked, status.Failure
	case status.Failure != "":
		status.Reason = status.Failure
	case op != nil && op.action == Stop && status.Live:
		if status.State != Stopping {
			status.State, status.Reason = Stopping, ""
		}
	case op != nil && op.action == Start && starts:
		status.State, status.Reason = Starting, ""
	case len(status.WaitsOn) > 0:
		status.State, status.Reason = Waiting, "waiting for "+strings.Join(status.WaitsOn, ", ")
	case starts && !s.isRetry(change) && s.running != nil:
		status.State, status.Reason = Waiting, ""
	}
	return status
}
