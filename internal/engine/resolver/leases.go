package resolver

import (
	"fmt"
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/ports"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/spec"
)

func (r *Resolver) key(id, name string) leases.Key {
	return leases.Key{Project: r.project.ID, ID: id, Name: name}
}

func (r *Resolver) port(resource *spec.Resource, port spec.Port) (int, error) {
	if port.Fixed != 0 {
		return port.Fixed, nil
	}
	if lease, ok := r.leases.Get(r.key(resource.ID, port.Name)); ok && (r.KeepLeases || lease.Prefer == port.Prefer) {
		return lease.Port, nil
	}
	return r.lease(resource, port)
}

func (r *Resolver) lease(resource *spec.Resource, port spec.Port) (int, error) {
	bounds := r.project.Runners.Kinds.Traits(resource).PortRange
	return r.leases.Renew(leases.Request{
		Key: r.key(resource.ID, port.Name), Prefer: port.Prefer, Low: bounds.Low, High: bounds.High,
		Taken: func(candidate int) bool { return r.isFixed(candidate) || r.isTaken(resource.ID, candidate) },
	})
}

func (r *Resolver) isFixed(port int) bool {
	if r.fixed == nil {
		r.fixed = map[int]bool{}
		for _, resource := range r.state.Spec.Resources {
			for _, declared := range resource.Ports {
				r.fixed[declared.Fixed] = true
			}
		}
	}
	return r.fixed[port]
}

// isTaken reports whether someone listens on a port, other than the resource
// itself or one that is on its way out. A look that failed does not mean free.
func (r *Resolver) isTaken(id string, port int) bool {
	if r.isSilent(port) {
		return false
	}
	holder := ports.HolderOf(r.Observed(), port)
	return holder == "" || holder != id && (r.state.IsWanted(holder) || r.state.Kept[holder])
}

// isSilent reports whether nobody listened on a port when the resolver first asked. One look
// serves for all ports, since a look at one costs as much.
func (r *Resolver) isSilent(port int) bool {
	if r.listening == nil {
		listeners, err := probes.Listeners(0)
		if err != nil {
			return false
		}
		r.listening = map[int]bool{}
		for _, listener := range listeners {
			r.listening[listener.Port] = true
		}
	}
	return !r.listening[port]
}

// isGivenUp reports whether a port's holder is about to restart on another.
func (r *Resolver) isGivenUp(port int) bool {
	holder := r.state.Spec.Resource(ports.HolderOf(r.Observed(), port))
	if holder == nil {
		return false
	}
	kept, _ := r.Scope.Ports(holder)
	return !slices.Contains(slices.Collect(maps.Values(kept)), port)
}

// DropStaleLeases frees those that the file no longer asks for, or now gives to a fixed port.
func (r *Resolver) DropStaleLeases() {
	leased := map[leases.Key]bool{}
	for _, resource := range r.state.Spec.Resources {
		for _, port := range resource.Ports {
			leased[r.key(resource.ID, port.Name)] = port.Fixed == 0
		}
	}
	r.leases.Release(func(lease leases.Lease) bool {
		return lease.Project == r.project.ID && (!leased[lease.Key] || r.isFixed(lease.Port))
	})
}

// SecurePorts leases anew the leased ports that a stranger has taken, and says
// which have moved. A fixed port that is taken is an error.
func (r *Resolver) SecurePorts(definition kind.Definition) (moves []string, err error) {
	for _, port := range definition.Ports {
		number, binds := definition.Binds[port.Name]
		if !binds {
			continue
		}
		if port.Fixed != 0 {
			if err := r.project.Stranger(number); err != nil {
				return moves, err
			}
			continue
		}
		listeners, err := probes.Listeners(number)
		if err != nil {
			return moves, err
		} else if len(listeners) == 0 {
			continue
		}
		// An earlier look may be from before this stranger came.
		r.listening = nil
		renewed, err := r.lease(definition.Resource, port)
		if err != nil {
			return moves, err
		} else if renewed == number {
			return moves, fmt.Errorf("port %d is still held by %s", number, probes.DescribeHolder(listeners))
		}
		moves = append(moves, fmt.Sprintf("port %d is held by %s; leased %d instead", number, probes.DescribeHolder(listeners), renewed))
	}
	return moves, nil
}
