package service

import (
	"fmt"
	"slices"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/spec"
)

// A resolver defines resources against one desired state, leasing ports as it goes.
type resolver struct {
	project *project
	desired desired
	scope   *resolve.Scope
	// table is the service's, or a copy of it for a dry run.
	table *leases.Table
	// keepLeases takes a lease as it is, even if the file now prefers another port.
	keepLeases bool

	// These are filled when first needed.
	confiners map[string]bool
	have      map[string]reconcile.Observed
	fixed     map[int]bool
}

// resolver may add to d.Remembered, so d must be a clone.
func (p *project) resolver(d desired, dryRun bool) *resolver {
	r := &resolver{project: p, desired: d, table: p.service.leases}
	if dryRun {
		r.table = leases.NewTable(r.table.All())
	}
	r.scope = &resolve.Scope{
		Location: p.location(), Project: d.Spec, Caller: d.Caller, Remembered: d.Remembered, HashKey: p.about.HashKey,
		Port: r.port, Confine: r.confine,
		Refer: func(scope *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error) {
			k, err := p.kindOf(resource)
			if err != nil {
				return resolve.Value{}, fmt.Errorf("it refers to %s, but %w", reference, err)
			}
			return k.Refer(scope, resource, reference)
		},
		Epoch: func(resource *spec.Resource) string {
			if k, ok := p.kinds[resource.Kind].(kind.Stateful); ok {
				return k.Epoch(resource.ID)
			}
			return ""
		},
	}
	return r
}

func (p *project) kindOf(resource *spec.Resource) (kind.Kind, error) {
	if k := p.kinds[resource.Kind]; k != nil {
		return k, nil
	}
	return nil, fmt.Errorf("this version of paddock cannot run a resource of the kind %s", resource.Kind)
}

func (r *resolver) define(resource *spec.Resource) (kind.Definition, error) {
	k, err := r.project.kindOf(resource)
	if err != nil {
		return kind.Definition{}, err
	}
	definition, err := k.Define(r.scopeOf(resource.ID), resource)
	definition.Generation = r.desired.Wanted[resource.ID].Generation
	return definition, err
}

// scopeOf returns the scope with the caller that last applied a resource.
func (r *resolver) scopeOf(id string) *resolve.Scope {
	for _, group := range r.desired.Earlier {
		if group.IDs[id] {
			return r.scope.For(group.Caller)
		}
	}
	return r.scope
}

// confine goes by the nearest need that has a say in environments.
func (r *resolver) confine(scope *resolve.Scope, needs []string, declared spec.Environment, e *resolve.Environment) {
	project := r.desired.Spec
	if r.confiners == nil {
		r.confiners = map[string]bool{}
		for _, resource := range project.Resources {
			if _, ok := r.project.kinds[resource.Kind].(kind.Confining); ok {
				r.confiners[resource.ID] = true
			}
		}
	}
	if len(r.confiners) == 0 {
		return
	}
	for _, id := range slices.Concat(needs, project.WithNeeds(needs)) {
		if r.confiners[id] {
			resource := project.Resource(id)
			r.project.kinds[resource.Kind].(kind.Confining).Confine(scope, resource, declared, e)
			return
		}
	}
}

func (r *resolver) observed() map[string]reconcile.Observed {
	if r.have == nil {
		r.have = r.project.observe()
	}
	return r.have
}

func (r *resolver) isFixed(port int) bool {
	if r.fixed == nil {
		r.fixed = map[int]bool{}
		for _, resource := range r.desired.Spec.Resources {
			for _, declared := range resource.Ports {
				r.fixed[declared.Fixed] = true
			}
		}
	}
	return r.fixed[port]
}

func (r *resolver) key(id, name string) leases.Key {
	return leases.Key{Project: r.project.id, ID: id, Name: name}
}

func (r *resolver) port(resource *spec.Resource, port spec.Port) (int, error) {
	if port.Fixed != 0 {
		return port.Fixed, nil
	}
	if lease, ok := r.table.Get(r.key(resource.ID, port.Name)); ok && (r.keepLeases || lease.Prefer == port.Prefer) {
		return lease.Port, nil
	}
	return r.lease(resource.ID, port)
}

func (r *resolver) lease(id string, port spec.Port) (int, error) {
	request := leases.Request{
		Key: r.key(id, port.Name), Prefer: port.Prefer,
		Taken: func(candidate int) bool { return r.isFixed(candidate) || r.isTaken(id, candidate) },
	}
	if resource := r.desired.Spec.Resource(id); resource != nil && resource.Kind == spec.KindDevDaemon {
		request.Low, request.High = guard.FirstPort, guard.LastPort
	}
	number, err := r.table.Renew(request)
	r.leasesChanged()
	return number, err
}

func (r *resolver) leasesChanged() {
	if s := r.project.service; r.table == s.leases {
		s.leaseSaver.Changed()
	}
}

// isTaken reports whether someone listens on a port, other than the resource
// itself or one that is on its way out.
func (r *resolver) isTaken(id string, port int) bool {
	if listeners, _ := probes.Listeners(port); len(listeners) == 0 {
		return false
	}
	holder := holderOf(r.observed(), port)
	return holder == "" || holder != id && (r.desired.isWanted(holder) || r.desired.Kept[holder])
}

func holderOf(have map[string]reconcile.Observed, port int) string {
	for id, got := range have {
		for _, held := range got.Ports {
			if held == port && got.Live && (got.PID != 0 || got.Finished) {
				return id
			}
		}
	}
	return ""
}

// dropStaleLeases frees those that the file no longer asks for, or now gives to a fixed port.
func (r *resolver) dropStaleLeases() {
	declared := map[leases.Key]bool{}
	for _, resource := range r.desired.Spec.Resources {
		for _, port := range resource.Ports {
			declared[r.key(resource.ID, port.Name)] = port.Fixed == 0
		}
	}
	if r.table.Release(func(lease leases.Lease) bool {
		return lease.Project == r.project.id && (!declared[lease.Key] || r.isFixed(lease.Port))
	}) {
		r.leasesChanged()
	}
}

// strangerOn returns an error that names the holder of a port, if it has one.
func (s *Service) strangerOn(port int) error {
	listeners, err := probes.Listeners(port)
	if err != nil || len(listeners) == 0 {
		return err
	}
	holder := probes.DescribeHolder(listeners)
	for _, p := range s.openAll() {
		if id := holderOf(p.observe(), port); id != "" {
			return fmt.Errorf("port %d is held by %s, of %q in the project %s; stop that, or write port: {prefer: %[1]d}", port, holder, id, p.location().Path)
		}
	}
	return fmt.Errorf("port %d is held by %s; stop it with `paddock ports stop %[1]d`, or write port: {prefer: %[1]d}", port, holder)
}

// obstacle returns what would keep a definition from starting once the plan's stops are done.
func (r *resolver) obstacle(definition kind.Definition) error {
	for _, port := range definition.Ports {
		if port.Fixed != 0 && definition.Binds[port.Name] != 0 && r.isTaken(definition.ID, port.Fixed) && !r.isGivenUp(port.Fixed) {
			return r.project.service.strangerOn(port.Fixed)
		}
	}
	// A job that it needs may be what makes its folder or its program.
	if slices.ContainsFunc(r.desired.Spec.WithNeeds(definition.Needs), func(id string) bool {
		process := r.desired.Spec.Resource(id).Process
		return process != nil && process.Once
	}) {
		return nil
	}
	return r.project.kinds[definition.Kind].Obstacle(definition)
}

// isGivenUp reports whether a port's holder is about to restart on another.
func (r *resolver) isGivenUp(port int) bool {
	holder := r.desired.Spec.Resource(holderOf(r.observed(), port))
	if holder == nil {
		return false
	}
	ports, _ := r.scope.Ports(holder)
	for _, kept := range ports {
		if kept == port {
			return false
		}
	}
	return true
}
