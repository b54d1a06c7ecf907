package service

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// A driver is a project as its loop sees it.
type driver struct{ *project }

func (d driver) Desired() reconcile.Desired {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.targets
}

func (d driver) Observe() map[string]reconcile.Observed {
	have := d.observe()
	d.crashes.note(have, time.Now())
	for id := range d.current().Kept {
		delete(have, id)
	}
	return have
}

func (d driver) Start(ctx context.Context, id string) error {
	definition, wanted, err := d.refresh(id, true)
	if err != nil || !wanted || ctx.Err() != nil {
		return err
	}
	// The id may have been another kind's.
	for name, k := range d.kinds {
		if name != definition.Kind {
			if err := k.Forget(id); err != nil {
				return err
			}
		}
	}
	return d.kinds[definition.Kind].Start(ctx, definition)
}

func (d driver) Update(ctx context.Context, id string) error {
	definition, wanted, err := d.refresh(id, false)
	if err != nil || !wanted {
		return err
	}
	if needsRestart(d.view().Resources[id].Observed, definition) {
		// It has changed again since the plan; the next pass sees that.
		return nil
	}
	return d.kinds[definition.Kind].Update(ctx, definition)
}

func (d driver) Stop(ctx context.Context, id string) error {
	for _, k := range d.kinds {
		if err := k.Stop(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (d driver) Forget(id string) error {
	for _, k := range d.kinds {
		if err := k.Forget(id); err != nil {
			return err
		}
	}
	return nil
}

// refresh resolves a resource as things stand now, since env files, inputs and
// ports may have changed since the apply, and makes that its target.
func (p *project) refresh(id string, starting bool) (definition kind.Definition, wanted bool, err error) {
	for {
		p.mu.Lock()
		d, revision := p.desired, p.revision
		p.mu.Unlock()
		if !d.isWanted(id) {
			return kind.Definition{}, false, nil
		}
		d.Remembered = cloneMap(d.Remembered)
		r := p.resolver(d, false)
		resource := d.Spec.Resource(id)
		definition, err = r.define(resource)
		var portErr error
		if err == nil && starting {
			var moved bool
			if moved, portErr = r.securePorts(definition); moved {
				p.retargetReferrers(id)
				continue
			}
		}
		if err == nil && !starting && needsRestart(p.view().Resources[id].Observed, definition) {
			err = r.obstacle(definition)
		}
		next := retargeted(d.Wanted[id], definition, err)
		if next.Recheck = ""; d.Wanted[id].Recheck != "" || next.Blocked != d.Wanted[id].Blocked || !slices.Equal(next.Fields, d.Wanted[id].Fields) {
			if !p.retarget(revision, id, next) {
				continue
			}
		}
		if err == nil {
			err = portErr
		}
		if err == nil {
			err = p.service.leaseSaver.Flush()
		}
		return definition, true, err
	}
}

func needsRestart(got reconcile.Observed, definition kind.Definition) bool {
	_, changed := reconcile.CompareFields(got.Fields, definition.Fields)
	return changed || definition.Generation > got.Generation
}

func retargeted(w want, definition kind.Definition, err error) want {
	if w.Blocked = ""; err != nil {
		w.Blocked = err.Error()
	} else {
		w.Fields = definition.Fields
	}
	return w
}

// retarget replaces one want, unless what is desired has changed since revision.
func (p *project) retarget(revision int, id string, w want) bool {
	p.applying.Lock()
	defer p.applying.Unlock()
	if p.revision != revision {
		return false
	}
	next := p.current().clone()
	next.Wanted[id] = w
	p.commitAnyway(next)
	return true
}

// securePorts leases anew the leased ports that a stranger has taken. A fixed one is an error.
func (r *resolver) securePorts(definition kind.Definition) (moved bool, err error) {
	for _, port := range definition.Ports {
		number, binds := definition.Binds[port.Name]
		if !binds {
			continue
		}
		if port.Fixed != 0 {
			if err := r.project.service.strangerOn(number); err != nil {
				return moved, err
			}
			continue
		}
		listeners, err := probes.Listeners(number)
		if err != nil {
			return moved, err
		} else if len(listeners) == 0 {
			continue
		}
		renewed, err := r.lease(definition.ID, port)
		if err != nil {
			return moved, err
		} else if renewed == number {
			return moved, fmt.Errorf("port %d is still held by %s", number, probes.DescribeHolder(listeners))
		}
		r.project.notify(definition.ID, fmt.Sprintf("port %d is held by %s; leased %d instead", number, probes.DescribeHolder(listeners), renewed))
		moved = true
	}
	return moved, nil
}

// retargetReferrers resolves again whatever refers to a resource, so that the loop restarts it.
func (p *project) retargetReferrers(id string) {
	p.applying.Lock()
	defer p.applying.Unlock()
	next := p.current().clone()
	r := p.resolver(next, false)
	for _, referrer := range slices.Collect(maps.Keys(next.Wanted)) {
		resource := next.Spec.Resource(referrer)
		if slices.ContainsFunc(resource.References(), func(reference spec.Reference) bool { return reference.Resource == id }) {
			definition, err := r.define(resource)
			next.Wanted[referrer] = retargeted(next.Wanted[referrer], definition, err)
		}
	}
	p.commitAnyway(next)
}

// commitAnyway makes next the desired state even if it cannot be stored. The caller holds applying.
func (p *project) commitAnyway(next desired) {
	if err := p.save(next); err != nil {
		p.notify("", err.Error())
	}
	p.set(next)
	p.loop.Wake()
}

// restart asks for a fresh start of a wanted resource.
func (p *project) restart(id, why string) {
	p.applying.Lock()
	defer p.applying.Unlock()
	next := p.current().clone()
	w, wanted := next.Wanted[id]
	if !wanted {
		return
	}
	w.Generation = max(w.Generation, p.view().Resources[id].Generation) + 1
	next.Wanted[id] = w
	p.notify(id, why+"; restarting")
	// One saved file can restart every process, so they share a write.
	p.set(next)
	p.lazySaver.Changed()
	p.loop.Wake()
}
