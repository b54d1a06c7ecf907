// Package desired holds what a project wants, and decides what each request makes
// of that. It does no I/O.
package desired

import (
	"maps"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// A State is what a project wants: the last applied file and a selection from it.
// A stored one is never edited. Edit a Clone.
type State struct {
	// Boot is when the selection was made. It does not outlast a reboot.
	Boot   string          `json:"boot,omitempty"`
	Spec   *spec.Project   `json:"spec,omitempty"`
	Wanted map[string]Want `json:"wanted,omitempty"`
	// Digest is the caller's, for a Spec that is one whole file.
	Digest string `json:"digest,omitempty"`
	// Stopped holds what `stop` named, which a saved file does not bring back.
	Stopped map[string]bool `json:"stopped,omitempty"`
	// Kept holds running resources that nothing wants and nothing is to stop unasked.
	Kept     map[string]bool `json:"kept,omitempty"`
	Watchers []Watcher       `json:"watchers,omitempty"`
	// ThrowawayOf is the process whose end deletes this project, data and all.
	ThrowawayOf probes.Identity `json:"throwaway_of,omitzero"`
	// Asleep is true while all that is wanted is stopped for lack of use.
	Asleep bool `json:"asleep,omitempty"`
	// Failed holds what had given up when it last fell asleep. That stays as it is, so that no wake runs it again.
	Failed map[string]bool `json:"failed,omitempty"`
	// Down is true from `down` until the next apply.
	Down bool `json:"down,omitempty"`

	// Caller is the environment of the latest apply, and Earlier holds those of
	// the resources that it did not speak for.
	Caller     verbatim.Map    `json:"caller,omitempty"`
	Earlier    []EarlierCaller `json:"earlier,omitempty"`
	Remembered verbatim.Map    `json:"remembered,omitempty"`
	// Basics is the part of Caller that finds programs and holds no secret. It outlasts `down` and a reboot.
	Basics verbatim.Map `json:"basics,omitempty"`

	// Inherit is the umask, niceness and limits of the latest apply that had any. It outlasts `down`.
	Inherit string `json:"inherit,omitempty"`
	// Folder is the stamp of the project's folder at the latest apply, which is another once that is made anew.
	Folder string `json:"folder,omitempty"`
	// Location repeats project.json, so that nothing is ever started without one.
	Location spec.Location `json:"location"`
}

// A Want is one wanted resource. It lasts while it is detached or has a holder.
type Want struct {
	Detached bool `json:"detached,omitempty"`
	// Holders are the foreground `up`s that asked for it.
	Holders    []probes.Identity `json:"holders,omitempty"`
	Generation uint64            `json:"generation,omitempty"`
	// RunGeneration is the one in which a job with a schedule was last asked to run.
	RunGeneration uint64    `json:"run_generation,omitempty"`
	Timetable     Timetable `json:"timetable,omitzero"`
	Loan          *Loan     `json:"loan,omitempty"`
	// Inherit is the umask, niceness and limits of whoever last applied it.
	Inherit string `json:"inherit,omitempty"`
	Target
}

// A Target is what a resource last resolved to. Its fields are as in reconcile.Target.
type Target struct {
	Fields  []reconcile.Field `json:"fields,omitempty"`
	Blocked string            `json:"blocked,omitempty"`
	Recheck string            `json:"recheck,omitempty"`
}

// Resolved returns the target after a definition has resolved to these fields, or
// failed to. One that is blocked keeps its fields, so that what runs is left alone.
func (t Target) Resolved(fields []reconcile.Field, err error) Target {
	if err != nil {
		t.Blocked = err.Error()
	} else {
		t.Fields, t.Blocked = fields, ""
	}
	return t
}

// Equal reports whether two targets are the same.
func (t Target) Equal(other Target) bool {
	return t.Blocked == other.Blocked && t.Recheck == other.Recheck && slices.Equal(t.Fields, other.Fields)
}

// A Watcher is an `up` that is made again whenever the file is saved.
type Watcher struct {
	// Holder is zero for `up -d --watch`.
	Holder probes.Identity `json:"holder,omitzero"`
	// IDs are those that it named; none means all that is enabled.
	IDs       []string      `json:"ids,omitempty"`
	StopGrace time.Duration `json:"stop_grace,omitempty"`
}

// TraitsOf asks a resource's kind about it.
type TraitsOf func(*spec.Resource) kind.Traits

// Clone returns a copy that is safe to edit, and has no nil map or Spec.
func (s State) Clone() State {
	s.Wanted, s.Stopped, s.Kept = cloneMap(s.Wanted), cloneMap(s.Stopped), cloneMap(s.Kept)
	s.Remembered, s.Watchers = cloneMap(s.Remembered), slices.Clone(s.Watchers)
	if s.Spec == nil {
		s.Spec = &spec.Project{}
	}
	return s
}

func cloneMap[V any](original map[string]V) map[string]V {
	clone := make(map[string]V, len(original))
	maps.Copy(clone, original)
	return clone
}

// Set turns a list of ids into a set.
func Set(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// IsWanted reports whether a resource is to run.
func (s State) IsWanted(id string) bool {
	_, wanted := s.Wanted[id]
	return wanted
}

// IsThrowaway reports whether the project is the copy that a `check` runs on.
func (s State) IsThrowaway() bool { return s.ThrowawayOf.PID != 0 }

// SetTarget changes what a resource resolved to, if it is wanted.
func (s State) SetTarget(id string, target Target) {
	if w, wanted := s.Wanted[id]; wanted {
		w.Target = target
		s.Wanted[id] = w
	}
}

// AskRestart asks for a fresh start of a wanted resource that runs in the given generation.
func (s State) AskRestart(id string, running uint64) {
	if w, wanted := s.Wanted[id]; wanted {
		w.Generation = max(w.Generation, running) + 1
		s.Wanted[id] = w
	}
}

// Targets returns the state as the planner takes it.
func (s State) Targets(traitsOf TraitsOf) reconcile.Desired {
	count := len(s.Spec.Resources)
	all := reconcile.Desired{Declared: make(map[string]bool, count), Optional: make(map[string]bool, count), Needs: make(map[string][]string, count)}
	for _, resource := range s.Spec.Resources {
		// `down` forgets finished jobs. A job with inputs is kept, since it reruns only when they change.
		all.Declared[resource.ID] = !s.Down || traitsOf(resource).HasInputs
		all.Optional[resource.ID], all.Needs[resource.ID] = resource.Optional, resource.Needs
		if w, wanted := s.Wanted[resource.ID]; wanted && (!s.Asleep || s.Failed[resource.ID]) {
			all.Targets = append(all.Targets, reconcile.Target{Resource: resource, Fields: w.Fields, Generation: w.Generation, Blocked: w.Blocked, Recheck: w.Recheck})
		}
	}
	return all
}

// Holders returns the processes whose end changes the state.
func (s State) Holders() map[probes.Identity]bool {
	holders := map[probes.Identity]bool{s.ThrowawayOf: true}
	for _, w := range s.Wanted {
		for _, holder := range w.Holders {
			holders[holder] = true
		}
	}
	for _, w := range s.Watchers {
		holders[w.Holder] = true
	}
	delete(holders, probes.Identity{})
	return holders
}

// Known returns every resource that a name can mean: those of the file, those that were
// applied and are still there, and those that only left a trace. file may be nil.
func (s State) Known(file *spec.Project, have map[string]reconcile.Observed) *spec.Project {
	if file == nil {
		file = s.Spec
	}
	all := &spec.Project{Name: file.Name, Resources: slices.Clone(file.Resources), Applications: slices.Concat(file.Applications, s.Spec.Applications)}
	listed := map[string]bool{}
	for _, resource := range file.Resources {
		listed[resource.ID] = true
	}
	for _, resource := range s.Spec.Resources {
		if _, traced := have[resource.ID]; !listed[resource.ID] && (traced || s.IsWanted(resource.ID)) {
			all.Resources, listed[resource.ID] = append(all.Resources, resource), true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(have)) {
		if !listed[id] {
			all.Resources = append(all.Resources, &spec.Resource{ID: id, Kind: have[id].Kind})
		}
	}
	return all
}
