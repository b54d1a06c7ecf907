package reconcile

import (
	"slices"
	"time"
)

// A schedule decides, for one pass, which changes of the plan may begin.
type schedule struct {
	plan     []Change
	changes  map[string]Change
	targets  map[string]Target
	want     Desired
	have     map[string]Observed
	running  map[string]*operation
	failures map[string]failure
	now      time.Time

	// leavingDependents maps an id to those that need it and are about to stop.
	leavingDependents map[string][]string
	// leavingPorts maps a port to its holder, if that is about to stop.
	leavingPorts map[int]string
	// due is the earliest time at which something is to be tried again.
	due time.Time
	// resumedAt is when the loop last came back from a suspension, which starts its waits anew.
	resumedAt time.Time
}

func newSchedule(want Desired, have map[string]Observed, running map[string]*operation, failures map[string]failure, now time.Time) *schedule {
	s := &schedule{
		plan: Plan(want, have), want: want, have: have, running: running, failures: failures, now: now,
		targets:           make(map[string]Target, len(want.Targets)),
		leavingDependents: map[string][]string{},
		leavingPorts:      map[int]string{},
	}
	for _, target := range want.Targets {
		s.targets[target.ID] = target
	}
	var leaving []string
	s.changes = make(map[string]Change, len(s.plan))
	for _, change := range s.plan {
		s.changes[change.ID] = change
		if _, stuck := failures[change.ID]; have[change.ID].Live && !stuck && (change.Action == Stop || change.Action == Restart) {
			leaving = append(leaving, change.ID)
		}
	}
	// Definitions applied at different times can need each other in a cycle;
	// only edges that agree with one order count, so that stops cannot deadlock.
	earlier, needs := map[string]bool{}, needsAmong(leaving, want, have)
	for _, id := range inOrderOfNeed(leaving, func(id string) []string { return needs[id] }) {
		for _, need := range needs[id] {
			if earlier[need] {
				s.leavingDependents[need] = append(s.leavingDependents[need], id)
			}
		}
		earlier[id] = true
		for _, port := range have[id].Ports {
			s.leavingPorts[port] = id
		}
	}
	return s
}

// needsAmong maps each of ids to the others that it needs, directly or through
// resources that are not among them: an API needs its database through a finished migration.
func needsAmong(ids []string, want Desired, have map[string]Observed) map[string][]string {
	nearest := map[string][]string{}
	for _, id := range ids {
		nearest[id] = []string{id}
	}
	var through func(id string) []string
	through = func(id string) (found []string) {
		needs := want.Needs[id]
		if got, traced := have[id]; traced {
			needs = got.Needs
		}
		for _, need := range needs {
			if _, known := nearest[need]; !known {
				nearest[need] = nil
				nearest[need] = through(need)
			}
			found = append(found, nearest[need]...)
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	needs := map[string][]string{}
	for _, id := range ids {
		needs[id] = through(id)
	}
	return needs
}

// next returns the operation that a change calls for now, or "" for none yet.
func (s *schedule) next(change Change) Action {
	id, got := change.ID, s.have[change.ID]
	if s.running[id] != nil || s.notYet(s.failures[id].retryAt) {
		return ""
	}
	switch {
	case change.Action == Block:
		// Either looks again at what blocks it. An update leaves alone what already runs.
		if got.Live || got.Finished {
			return Update
		} else if len(s.unmetNeeds(id)) > 0 {
			return ""
		}
		return Start
	case s.targets[id].Recheck != "" && len(s.unmetNeeds(id)) > 0:
		return ""
	case change.Action == Update, change.Action == Forget:
		return change.Action
	case got.Live:
		if len(s.leavingDependents[id]) > 0 {
			return ""
		}
		return Stop
	case len(s.unmetNeeds(id)) > 0, s.awaitedPortHolder(id) != "":
		return ""
	case s.isRetry(change) && s.notYet(got.RetryAt):
		return ""
	default:
		return Start
	}
}

// isRetry tells an automatic restart, which backs off, from one that was asked for.
func (s *schedule) isRetry(change Change) bool {
	got := s.have[change.ID]
	return change.Action == Start && !got.RetryAt.IsZero() && len(change.Fields) == 0 &&
		s.targets[change.ID].Generation <= got.Generation
}

func (s *schedule) notYet(t time.Time) bool {
	if !t.After(s.now) {
		return false
	}
	if s.due.IsZero() || t.Before(s.due) {
		s.due = t
	}
	return true
}

// unmetNeeds lists the needs that hold up a start.
func (s *schedule) unmetNeeds(id string) []string {
	return slices.DeleteFunc(slices.Clone(s.targets[id].Needs), func(need string) bool {
		return s.usable(need) || s.want.Optional[need] && s.hopeless(need, map[string]bool{})
	})
}

func (s *schedule) usable(id string) bool {
	if change, pending := s.changes[id]; change.Action != Block && (pending || s.running[id] != nil) {
		return false
	}
	state := s.have[id].State
	return state == Ready || state == Done
}

// hopeless reports whether a resource has failed, or waits for one that has.
func (s *schedule) hopeless(id string, seen map[string]bool) bool {
	target, wanted := s.targets[id]
	got := s.have[id]
	_, failed := s.failures[id]
	switch {
	case s.usable(id) || seen[id]:
		return false
	case !wanted || failed || got.State == Unhealthy:
		return true
	case got.State == Starting:
		return got.Timeout > 0 && s.hasTimedOut(got)
	case (got.State == Crashed || got.State == Stopped) && (s.changes[id].Action == "" || s.isRetry(s.changes[id])):
		return true
	}
	seen[id] = true
	return !got.Live && slices.ContainsFunc(target.Needs, func(need string) bool {
		return !s.want.Optional[need] && s.hopeless(need, seen)
	})
}

func (s *schedule) hasTimedOut(got Observed) bool {
	from := got.StartedAt
	if s.resumedAt.After(from) {
		from = s.resumedAt
	}
	return !s.notYet(from.Add(got.Timeout))
}

func (s *schedule) awaitedPortHolder(id string) string {
	for _, port := range s.targets[id].Ports {
		if holder := s.leavingPorts[max(port.Fixed, port.Prefer)]; holder != "" && holder != id {
			return holder
		}
	}
	return ""
}
