package service

import (
	"maps"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// desired is what a project wants: the last applied file and a selection from it.
type desired struct {
	// Boot is when the selection was made. It does not outlast a reboot.
	Boot   string          `json:"boot,omitempty"`
	Spec   *spec.Project   `json:"spec,omitempty"`
	Wanted map[string]want `json:"wanted,omitempty"`
	// Digest is the caller's, for a Spec that is one whole file.
	Digest string `json:"digest,omitempty"`
	// Stopped holds what `stop` named, which a saved file does not bring back.
	Stopped map[string]bool `json:"stopped,omitempty"`
	// Kept holds running resources that nothing wants and nothing is to stop unasked.
	Kept     map[string]bool `json:"kept,omitempty"`
	Watchers []watcher       `json:"watchers,omitempty"`
	// ThrowawayOf is the process whose end deletes this project, data and all.
	ThrowawayOf probes.Identity `json:"throwaway_of,omitzero"`
	// Down is true from `down` until the next apply.
	Down bool `json:"down,omitempty"`

	// Caller is the environment of the latest apply, and Earlier holds those of
	// the resources that it did not speak for.
	Caller     verbatim.Map    `json:"caller,omitempty"`
	Earlier    []earlierCaller `json:"earlier,omitempty"`
	Remembered verbatim.Map    `json:"remembered,omitempty"`
	// Location repeats project.json, so that nothing is ever started without one.
	Location spec.Location `json:"location"`
}

type earlierCaller struct {
	IDs    map[string]bool `json:"ids"`
	Caller verbatim.Map    `json:"caller"`
}

// changeCaller gives the resources in scope a new caller, and the rest the one that they had.
func (d *desired) changeCaller(caller verbatim.Map, scope map[string]bool) {
	onLatest := setOf(slices.Collect(maps.Keys(d.Wanted)))
	var earlier []earlierCaller
	for _, group := range append(slices.Clip(d.Earlier), earlierCaller{onLatest, d.Caller}) {
		kept := map[string]bool{}
		for id := range group.IDs {
			if onLatest[id] && !scope[id] && !maps.Equal(group.Caller, caller) {
				kept[id] = true
			}
			delete(onLatest, id)
		}
		if len(kept) > 0 {
			earlier = append(earlier, earlierCaller{kept, group.Caller})
		}
	}
	d.Caller, d.Earlier = caller, earlier
}

// A want is one wanted resource. It lasts while it is detached or has a holder.
type want struct {
	Detached   bool              `json:"detached,omitempty"`
	Holders    []probes.Identity `json:"holders,omitempty"`
	Generation uint64            `json:"generation,omitempty"`
	Fields     []reconcile.Field `json:"fields,omitempty"`
	Blocked    string            `json:"blocked,omitempty"`
	Recheck    string            `json:"recheck,omitempty"`
}

// A watcher is an `up` that is made again whenever the file is saved.
type watcher struct {
	// Holder is zero for `up -d --watch`.
	Holder probes.Identity `json:"holder,omitzero"`
	// IDs are those that it named; none means all that is enabled.
	IDs       []string      `json:"ids,omitempty"`
	StopGrace time.Duration `json:"stop_grace,omitempty"`
}

func (d desired) clone() desired {
	d.Wanted, d.Stopped, d.Kept = cloneMap(d.Wanted), cloneMap(d.Stopped), cloneMap(d.Kept)
	d.Remembered, d.Watchers = cloneMap(d.Remembered), slices.Clone(d.Watchers)
	if d.Spec == nil {
		d.Spec = &spec.Project{}
	}
	return d
}

// cloneMap never returns nil, so that the clone can be written to.
func cloneMap[V any](original map[string]V) map[string]V {
	clone := make(map[string]V, len(original))
	maps.Copy(clone, original)
	return clone
}

func (d desired) isWanted(id string) bool {
	_, wanted := d.Wanted[id]
	return wanted
}

func (d desired) targets() reconcile.Desired {
	all := reconcile.Desired{Declared: make(map[string]bool, len(d.Spec.Resources)), Optional: map[string]bool{}, Needs: map[string][]string{}}
	for _, resource := range d.Spec.Resources {
		// `down` forgets finished jobs, except those that their inputs vouch for.
		all.Declared[resource.ID] = !d.Down || resource.Process != nil && len(resource.Process.Inputs) > 0
		all.Optional[resource.ID], all.Needs[resource.ID] = resource.Optional, resource.Needs
		if w, wanted := d.Wanted[resource.ID]; wanted {
			all.Targets = append(all.Targets, reconcile.Target{Resource: resource, Fields: w.Fields, Generation: w.Generation, Blocked: w.Blocked, Recheck: w.Recheck})
		}
	}
	return all
}

func (d desired) hold(resource *spec.Resource, holder probes.Identity) {
	w := d.Wanted[resource.ID]
	// A database outlives a foreground `up`: other tools are connected to it.
	if holder == (probes.Identity{}) || resource.Kind == spec.KindPostgres {
		w.Detached = true
	}
	if holder != (probes.Identity{}) && !slices.Contains(w.Holders, holder) {
		w.Holders = append(slices.Clip(w.Holders), holder)
	}
	d.Wanted[resource.ID] = w
	delete(d.Stopped, resource.ID)
	delete(d.Kept, resource.ID)
}

// release ends a foreground `up`.
func (d *desired) release(holder probes.Identity) {
	d.Watchers = slices.DeleteFunc(d.Watchers, func(w watcher) bool { return w.Holder == holder })
	for id, w := range d.Wanted {
		w.Holders = slices.DeleteFunc(slices.Clone(w.Holders), func(h probes.Identity) bool { return h == holder })
		if d.Wanted[id] = w; !w.Detached && len(w.Holders) == 0 {
			delete(d.Wanted, id)
		}
	}
	if len(d.Wanted) == 0 {
		d.Caller, d.Earlier = nil, nil
	}
}

func (d desired) holders() map[probes.Identity]bool {
	holders := map[probes.Identity]bool{d.ThrowawayOf: true}
	for _, w := range d.Wanted {
		for _, holder := range w.Holders {
			holders[holder] = true
		}
	}
	for _, w := range d.Watchers {
		holders[w.Holder] = true
	}
	delete(holders, probes.Identity{})
	return holders
}
