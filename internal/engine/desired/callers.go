package desired

import (
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/base/verbatim"
)

// An EarlierCaller is the environment that some resources were applied with.
type EarlierCaller struct {
	IDs    map[string]bool `json:"ids"`
	Caller verbatim.Map    `json:"caller"`
}

// ChangeCaller gives the resources in scope a new caller, and the rest the one that they had.
func (s *State) ChangeCaller(caller verbatim.Map, scope map[string]bool) {
	unplaced := Set(slices.Collect(maps.Keys(s.Wanted)))
	var earlier []EarlierCaller
	for _, group := range append(slices.Clip(s.Earlier), EarlierCaller{maps.Clone(unplaced), s.Caller}) {
		kept, differs := map[string]bool{}, !maps.Equal(group.Caller, caller)
		for id := range group.IDs {
			if unplaced[id] && !scope[id] && differs {
				kept[id] = true
			}
			delete(unplaced, id)
		}
		if len(kept) > 0 {
			earlier = append(earlier, EarlierCaller{kept, group.Caller})
		}
	}
	s.Caller, s.Earlier, s.Basics = caller, earlier, verbatim.Map{}
	for _, name := range basicVariables {
		if value, set := caller[name]; set {
			s.Basics[name] = value
		}
	}
}

var basicVariables = []string{"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "TZ", "TMPDIR", "XDG_RUNTIME_DIR", "PADDOCK_DATA_DIR"}

// OfferCaller gives a new caller to what is blocked, and to what is started later with none of its own.
func (s *State) OfferCaller(caller verbatim.Map) {
	blocked := map[string]bool{}
	for id, w := range s.Wanted {
		blocked[id] = w.Blocked != ""
	}
	s.ChangeCaller(caller, blocked)
}

// EarlierCallerOf returns the environment that a resource was applied with, if that is not Caller.
func (s State) EarlierCallerOf(id string) (caller verbatim.Map, found bool) {
	for _, group := range s.Earlier {
		if group.IDs[id] {
			return group.Caller, true
		}
	}
	return nil, false
}
