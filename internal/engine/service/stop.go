package service

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/spec"
)

// Stop takes resources out of what is wanted, and returns as soon as that is stored.
func (s *Service) Stop(_ context.Context, request api.StopRequest) (api.Accepted, error) {
	p, err := s.project(request.Location)
	if err != nil {
		return api.Accepted{}, err
	}
	return p.stop(request)
}

func (p *project) stop(request api.StopRequest) (api.Accepted, error) {
	p.applying.Lock()
	defer p.applying.Unlock()
	accepted, have := p.accepted(), p.observe()
	next := p.current().clone()
	var ids []string
	switch {
	case request.Holder != probes.Identity{}:
		// A second request, to force, finds them released already.
		next.release(request.Holder)
		for _, id := range slices.Concat(slices.Collect(maps.Keys(p.current().Wanted)), slices.Collect(maps.Keys(have))) {
			if !next.isWanted(id) && !next.Kept[id] && (p.current().isWanted(id) || have[id].Live) {
				ids = append(ids, id)
			}
		}
	case request.Down:
		ids = slices.Concat(slices.Collect(maps.Keys(next.Wanted)), slices.Collect(maps.Keys(p.view().Resources)), slices.Collect(maps.Keys(have)))
		next = desired{Spec: next.Spec, Down: true, ThrowawayOf: next.ThrowawayOf}.clone()
		p.releaseFallbackLeases()
	default:
		var err error
		if ids, err = p.selectKnown(request.Selection); err != nil {
			return api.Accepted{}, err
		}
		for _, id := range ids {
			delete(next.Wanted, id)
			delete(next.Kept, id)
			next.Stopped[id] = true
		}
	}
	named := setOf(ids)
	accepted.Changes = slices.DeleteFunc(reconcile.Plan(next.targets(), have), func(change reconcile.Change) bool { return !named[change.ID] })
	accepted.Goal.Down = slices.Sorted(maps.Keys(named))
	if request.Force {
		p.loop.Force(accepted.Goal.Down)
	}
	if p.isStored() || len(ids) > 0 {
		p.subtract(next)
	}
	accepted.Warnings = p.takeWarnings()
	return accepted, nil
}

// subtract makes a smaller selection the desired one. It cannot fail, so that
// things can be stopped on a full disk. The caller holds applying.
func (p *project) subtract(next desired) {
	if err := p.save(next); err != nil && !p.service.evicted.Load() {
		if len(next.Wanted) > 0 || os.Remove(p.path("desired.json")) != nil {
			p.warnings.add(err.Error() + "; a later supervisor may start again what was stopped")
		}
	}
	p.set(next)
	p.loop.Converge()
	p.attend(next)
}

// releaseFallbackLeases gives a preferred port another chance at the next `up`.
func (p *project) releaseFallbackLeases() {
	if p.service.leases.Release(func(lease leases.Lease) bool {
		return lease.Project == p.id && lease.Prefer != 0 && lease.Port != lease.Prefer
	}) {
		p.service.leaseSaver.Changed()
	}
}

// known returns every resource that a name can mean: those of the file, those
// that were applied and are still there, and those that only left a trace.
func (p *project) known(file *spec.Project) *spec.Project {
	d, have := p.current(), p.observe()
	if file == nil {
		file = d.Spec
	}
	all := &spec.Project{Name: file.Name, Resources: slices.Clone(file.Resources), Applications: slices.Concat(file.Applications, d.Spec.Applications)}
	listed := map[string]bool{}
	for _, resource := range file.Resources {
		listed[resource.ID] = true
	}
	for _, resource := range d.Spec.Resources {
		if _, traced := have[resource.ID]; !listed[resource.ID] && (traced || d.isWanted(resource.ID)) {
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

// selectKnown is for commands about what is already there, to which an
// application stands for all its processes, enabled or not.
func (p *project) selectKnown(selection api.Selection) ([]string, error) {
	known := p.known(selection.Spec)
	for i, resource := range known.Resources {
		enabled := *resource
		enabled.Enabled = true
		known.Resources[i] = &enabled
	}
	ids, err := known.Select(selection.Names)
	if err != nil {
		return nil, api.Usagef("%v", err)
	}
	return ids, nil
}
