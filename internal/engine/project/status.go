package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/spec"
)

// A ProcessTable is read once, and only if something runs. The zero value is ready.
type ProcessTable struct{ table *probes.Table }

func (t *ProcessTable) members(p *Project, kindName, id string) []probes.Process {
	if t.table == nil {
		t.table, _ = probes.Snapshot()
	}
	if t.table == nil {
		return nil
	}
	return p.runners.Members(kindName, id, t.table)
}

// Status returns where the resources of a selection stand, with the warnings that are told only once.
func (p *Project) Status(selection api.Selection, table *ProcessTable) (api.Status, error) {
	ids, err := p.selectKnown(selection)
	if err != nil {
		return api.Status{}, err
	}
	return p.status(selection.Spec, ids, table, p.takeWarnings()), nil
}

// Standing is the status of what is wanted, or was stopped by name. It leaves the warnings for a command to tell.
func (p *Project) Standing(table *ProcessTable) api.Status {
	state := p.State()
	ids := slices.AppendSeq(slices.Collect(maps.Keys(state.Wanted)), maps.Keys(state.Stopped))
	slices.Sort(ids)
	return p.status(nil, slices.Compact(ids), table, nil)
}

func (p *Project) status(file *spec.Project, ids []string, table *ProcessTable, warnings []error) api.Status {
	location, state, view, have := p.Location(), p.State(), p.view(), p.runners.Observe()
	known := state.Known(file, have)
	status := api.Status{
		Project:   api.Project{ID: p.ID, Name: cmp.Or(known.Name, filepath.Base(cmp.Or(location.Dir, p.ID))), Path: location.Path},
		Resources: []api.Resource{},
	}
	if p.loop != nil {
		status.Supervisor = &api.Supervisor{PID: os.Getpid(), URL: api.OrNil(p.shared.URL)}
	} else if len(state.Wanted) > 0 {
		warnings = append(warnings, api.WithRemedy(errors.New("no supervisor is running, so nothing is restarted or logged"), "", "`paddock up -d` starts one and keeps what runs"))
	}
	_, isGone := p.shared.Checkouts.Whereabouts(location)
	status.Project.Checkout = p.checkout(isGone)
	if isGone {
		warnings = append(warnings, api.WithRemedy(fmt.Errorf("%s is gone", location.Path), "", "`paddock prune` stops what is left of it"))
	}
	status.Warn(warnings...)

	for _, id := range ids {
		declared := known.Resource(id)
		if declared == nil {
			// Its last trace has gone since the ids were chosen.
			continue
		}
		standing, seen := view.Resources[id]
		if got, traced := have[id]; traced && !seen && state.Kept[id] {
			standing.Observed, seen = got, true
			standing.Reason = "left running from before; `paddock up` takes it over and `paddock stop` ends it"
		} else if !seen {
			standing.Observed = p.observeUnwanted(known, declared)
		}
		resource := p.describe(id, declared, standing)
		if standing.PID != 0 && seen {
			table.measure(&resource, table.members(p, standing.Kind, id))
		}
		status.Resources = append(status.Resources, resource)
	}
	return status
}

// measure leaves the figures out if no process can be seen, as of a container in a virtual machine.
func (t *ProcessTable) measure(resource *api.Resource, members []probes.Process) {
	var total probes.Usage
	for _, member := range members {
		usage := t.table.UsageOf(member.PID)
		total.CPU, total.Resident = total.CPU+usage.CPU, total.Resident+usage.Resident
	}
	if len(members) > 0 {
		resource.CPUSeconds, resource.MemoryBytes = new(total.CPU.Seconds()), &total.Resident
	}
}

func (p *Project) observeUnwanted(known *spec.Project, resource *spec.Resource) reconcile.Observed {
	return runners.Ask(p.runners, runners.NameOf(resource), resource.ID, func(runner kind.Shared) reconcile.Observed {
		state := p.State()
		state.Spec = known
		return runner.ObserveUnwanted(p.dryResolver(state).Scope.From(resource.Source), resource)
	})
}

// describe takes a nil declared for a resource that is no longer in the file.
func (p *Project) describe(id string, declared *spec.Resource, status reconcile.Status) api.Resource {
	if declared == nil {
		declared = &spec.Resource{ID: id}
	}
	resource := api.Resource{
		ID: id, Kind: cmp.Or(status.Kind, declared.Kind), State: cmp.Or(status.State, reconcile.Stopped), Reason: api.OrNil(status.Reason),
		PID: api.OrNil(status.PID), Restarts: status.Restarts, ExitCode: status.ExitCode, Optional: declared.Optional, Ports: map[string]int{},
	}
	if status.Live {
		maps.Copy(resource.Ports, status.Ports)
		resource.StartedAt = api.OrNil(status.StartedAt)
	} else {
		for _, port := range declared.Ports {
			lease, _ := p.shared.Leases.Get(leases.Key{Project: p.ID, ID: id, Name: port.Name})
			if number := cmp.Or(port.Fixed, lease.Port); number != 0 {
				resource.Ports[port.Name] = number
			}
		}
	}
	resource.Port = api.OrNil(resource.Ports[""])
	delete(resource.Ports, "")

	if declared.Kind != resource.Kind {
		declared = &spec.Resource{ID: id, Kind: resource.Kind}
	}
	if endpoint := p.shared.Kinds.MainEndpoint(declared); endpoint.IsHTTP() && resource.Port != nil {
		resource.URL = new(endpoint.URL(*resource.Port))
	}
	state := p.State()
	// Only what was applied has its name.
	if applied := state.Spec.Resource(id); applied != nil {
		resource.PublicURL = api.OrNil(p.publicURL(state.Spec, applied))
	}
	resource.Lent, resource.NextRun = status.Lent, api.OrNil(state.Wanted[id].Timetable.Due)
	if resource.NextRun != nil && resource.State == reconcile.Done && resource.Reason == nil {
		resource.Reason = new("runs next at " + resource.NextRun.Format("Mon 2 Jan 15:04:05"))
	}
	if state.Asleep && state.IsWanted(id) && resource.State == reconcile.Stopped {
		resource.State, resource.Reason = reconcile.Asleep, nil
	}
	if drift := p.drifts.of(id); len(drift) > 0 && resource.State == reconcile.Ready {
		resource.Drift, resource.Reason = drift, new(describeDrift(drift))
	}
	return resource
}
