package desired

import "cmp"

// ChangeInherit gives the resources in scope a caller's umask, niceness and limits.
// A caller with none, such as the dashboard, leaves each its own, or else the project's latest.
func (s *State) ChangeInherit(inherit string, scope []string) {
	s.Inherit = cmp.Or(inherit, s.Inherit)
	for _, id := range scope {
		if w, wanted := s.Wanted[id]; wanted {
			w.Inherit = cmp.Or(inherit, w.Inherit, s.Inherit)
			s.Wanted[id] = w
		}
	}
}
