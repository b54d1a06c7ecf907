package desired

import (
	"slices"

	"github.com/paddock-run/paddock/probes"
)

// Stop takes resources out of the selection, until an apply names them again.
func (s State) Stop(ids []string) {
	for _, id := range ids {
		delete(s.Wanted, id)
		delete(s.Kept, id)
		s.Stopped[id] = true
	}
}

// AfterDown returns the state that `down` leaves: the file, and no selection or environment.
func (s State) AfterDown() State {
	return State{Spec: s.Spec, Down: true, Basics: s.Basics, ThrowawayOf: s.ThrowawayOf}.Clone()
}

// AfterReboot returns what is left of a state that was stored before the last boot.
func (s State) AfterReboot() State {
	return State{Spec: s.Spec, Basics: s.Basics, ThrowawayOf: s.ThrowawayOf}.Clone()
}

// Release ends a foreground `up`. What only it held is no longer wanted.
func (s *State) Release(holder probes.Identity) {
	s.Watchers = slices.DeleteFunc(s.Watchers, func(w Watcher) bool { return w.Holder == holder })
	for id, w := range s.Wanted {
		w.Holders = slices.DeleteFunc(slices.Clone(w.Holders), func(h probes.Identity) bool { return h == holder })
		if w.Detached || len(w.Holders) > 0 {
			s.Wanted[id] = w
		} else {
			delete(s.Wanted, id)
		}
	}
	if len(s.Wanted) == 0 {
		s.Caller, s.Earlier = nil, nil
	}
}
