package driver

import (
	"cmp"
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/internal/engine/resolver"
	"github.com/paddock-run/paddock/internal/engine/store"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// refresh resolves a resource as things stand now, since env files, inputs and ports may
// have changed since the apply, and makes that its target. It returns nil if it is not wanted.
func (d *Driver) refresh(id string, action reconcile.Action) (*kind.Definition, error) {
	for {
		read := d.Store.Snapshot()
		if !read.IsWanted(id) {
			return nil, nil
		}
		r := d.resolver(read)
		var blocked error
		definition, isOffered := d.offers.take(id, read.Revision)
		if !isOffered || definition.Generation != read.Wanted[id].Generation {
			definition, blocked = r.Define(read.Spec.Resource(id))
		}

		// A stranger on its port is no part of its definition, so that does not block the target.
		var portErr error
		switch {
		case blocked != nil:
		case action == reconcile.Start:
			var moves []string
			moves, portErr = r.SecurePorts(definition)
			for _, move := range moves {
				d.Notify(id, move)
			}
			if len(moves) > 0 {
				d.retargetReferrers(id)
				continue
			}
		case d.needsRestart(definition):
			blocked = r.Obstacle(definition)
		}

		target := read.Wanted[id].Resolved(definition.Fields, blocked)
		// An update keeps its reason until it is done, so that the next supervisor makes it if this one dies.
		if action != reconcile.Update || blocked != nil || d.needsRestart(definition) {
			target.Recheck = ""
		}
		if !target.Equal(read.Wanted[id].Target) && !d.retarget(read, map[string]desired.Target{id: target}) {
			continue
		}
		if err := cmp.Or(blocked, portErr); err != nil {
			return nil, err
		}
		return &definition, d.Leases.Flush()
	}
}

func (d *Driver) resolver(read store.Snapshot) *resolver.Resolver {
	state := read.State
	state.Remembered = maps.Clone(state.Remembered)
	return d.Resolver.Resolver(state, d.Leases)
}

// finishRecheck drops the reason for an update that is done. An apply that came meanwhile may have a new one.
func (d *Driver) finishRecheck(id string, revision int) {
	read := d.Store.Snapshot()
	if target := read.Wanted[id].Target; target.Recheck != "" && read.Revision == revision {
		target.Recheck = ""
		d.retarget(read, map[string]desired.Target{id: target})
	}
}

// retargetReferrers resolves again whatever refers to a resource, so that the loop restarts it.
func (d *Driver) retargetReferrers(id string) {
	refersToIt := func(reference spec.Reference) bool { return reference.Resource == id }
	for {
		read := d.Store.Snapshot()
		r, targets := d.resolver(read), map[string]desired.Target{}
		for _, resource := range read.Spec.Resources {
			if read.IsWanted(resource.ID) && slices.ContainsFunc(resource.References(), refersToIt) {
				definition, err := r.Define(resource)
				targets[resource.ID] = read.Wanted[resource.ID].Resolved(definition.Fields, err)
			}
		}
		if d.retarget(read, targets) {
			return
		}
	}
}

// retarget replaces targets, unless the selection or one of them has changed since it was read.
func (d *Driver) retarget(read store.Snapshot, targets map[string]desired.Target) bool {
	change := d.Store.Begin()
	defer change.End()
	if change.Before.Revision != read.Revision {
		return false
	}
	for id, target := range targets {
		if !change.Before.Wanted[id].Equal(read.Wanted[id].Target) {
			return false
		}
		change.Next.SetTarget(id, target)
	}
	if err := change.Adjust(); err != nil {
		d.Notify("", err.Error())
	}
	d.Wake()
	return true
}
