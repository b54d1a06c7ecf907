package desired

import (
	"time"

	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// A Timetable says when a job with a schedule runs next.
type Timetable struct {
	// Schedule is the text that Due was worked out from.
	Schedule string    `json:"schedule"`
	Due      time.Time `json:"due"`
}

// AskRun asks for one run of a job with a schedule. Any other start of it only makes it wait for its time.
func (s State) AskRun(id string, running uint64) {
	s.AskRestart(id, running)
	if w, wanted := s.Wanted[id]; wanted {
		w.RunGeneration = w.Generation
		s.Wanted[id] = w
	}
}

// PlanRuns gives a timetable to each job whose schedule is new.
func (s State) PlanRuns(now time.Time, traitsOf TraitsOf) {
	for id, w := range s.Wanted {
		if schedule := traitsOf(s.Spec.Resource(id)).Schedule; schedule != w.Timetable.Schedule {
			w.Timetable = Timetable{schedule, spec.NextRun(schedule, now)}
			s.Wanted[id] = w
		}
	}
}

// RunDue asks for a run of each job whose time has come, and moves its time on in the same edit, so
// that however many runs were missed it runs once. One that still runs is left until it has ended.
func (s State) RunDue(now time.Time, statuses map[string]reconcile.Status) (changed bool) {
	for id, w := range s.Wanted {
		status := statuses[id]
		isBusy := status.Live || status.Pending != "" || status.Generation < w.Generation
		if w.Timetable.Due.IsZero() || s.Asleep || isBusy || now.Before(w.Timetable.Due) {
			continue
		}
		w.Timetable.Due = spec.NextRun(w.Timetable.Schedule, now)
		s.Wanted[id], changed = w, true
		s.AskRun(id, status.Generation)
	}
	return changed
}
