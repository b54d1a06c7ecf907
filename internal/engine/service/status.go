package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/spec"
)

// Status returns where the resources of a selection stand.
func (s *Service) Status(_ context.Context, selection api.Selection) (api.Status, error) {
	p, err := s.project(selection.Location)
	if err != nil {
		return api.Status{}, err
	}
	ids, err := p.selectKnown(selection)
	if err != nil {
		return api.Status{}, err
	}
	return p.warned(p.status(selection.Spec, ids, &lazyTable{})), nil
}

// StatusIfApplied is Status for a caller that has not read the file. It is nil unless the selection's digest is that of the applied one.
func (s *Service) StatusIfApplied(ctx context.Context, selection api.Selection) (*api.Status, error) {
	if p, err := s.project(selection.Location); err != nil || p.current().Digest != selection.Digest {
		return nil, nil
	}
	status, err := s.Status(ctx, selection)
	return &status, err
}

// StatusAll returns every project that has stored state.
func (s *Service) StatusAll(context.Context, struct{}) ([]api.Status, error) {
	all, table := []api.Status{}, &lazyTable{}
	for _, p := range s.openAll() {
		if p.isStored() {
			ids, _ := p.selectKnown(api.Selection{})
			all = append(all, p.warned(p.status(nil, ids, table)))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(s.unreadable)) {
		all = append(all, api.Status{Project: api.Project{ID: id, Name: id}, Resources: []api.Resource{}, Warnings: []string{s.unreadable[id].Error()}})
	}
	return all, nil
}

// warned adds the warnings that are told only once.
func (p *project) warned(status api.Status) api.Status {
	status.Warnings = append(p.takeWarnings(), status.Warnings...)
	return status
}

// A lazyTable reads the process table once, and only if something runs.
type lazyTable struct{ table *probes.Table }

func (l *lazyTable) members(p *project, id, kind string) []probes.Process {
	if l.table == nil {
		l.table, _ = probes.Snapshot()
	}
	if l.table == nil {
		return nil
	}
	return p.kinds[kind].Members(id, l.table)
}

func (p *project) status(file *spec.Project, ids []string, table *lazyTable) api.Status {
	location, known, view, have := p.location(), p.known(file), p.view(), p.observe()
	status := api.Status{
		Project:   api.Project{ID: p.id, Name: cmp.Or(known.Name, filepath.Base(cmp.Or(location.Dir, p.id))), Path: location.Path},
		Resources: []api.Resource{},
	}
	if p.loop != nil {
		status.Supervisor = &api.Supervisor{PID: os.Getpid(), URL: api.OrNil(p.service.url)}
	} else if len(p.current().Wanted) > 0 {
		status.Warnings = append(status.Warnings, "no supervisor is running, so nothing is restarted or logged; `paddock up -d` starts one and keeps what runs")
	}
	if isGone(location) {
		status.Warnings = append(status.Warnings, fmt.Sprintf("%s is gone; `paddock prune` stops what is left of it", location.Path))
	}
	for _, id := range ids {
		standing, seen := view.Resources[id]
		if got, kept := have[id]; kept && !seen && p.current().Kept[id] {
			standing.Observed = got
			standing.Reason = "left running from before; `paddock up` takes it over and `paddock stop` ends it"
		}
		if k, ok := p.kinds[known.Resource(id).Kind].(kind.Stateful); ok && standing.Kind == "" {
			standing.Observed = p.glance(k, known, id)
		}
		resource := p.describe(id, known.Resource(id), standing)
		if standing.PID != 0 && (seen || p.current().Kept[id]) {
			var total probes.Usage
			for _, member := range table.members(p, id, standing.Kind) {
				usage := probes.UsageOf(member.PID)
				total.CPU, total.Resident = total.CPU+usage.CPU, total.Resident+usage.Resident
			}
			resource.CPUSeconds, resource.MemoryBytes = new(total.CPU.Seconds()), &total.Resident
		}
		status.Resources = append(status.Resources, resource)
	}
	return status
}

func (p *project) glance(k kind.Stateful, known *spec.Project, id string) reconcile.Observed {
	d := p.current().clone()
	d.Spec = known
	return k.Glance(p.resolver(d, true).scope, known.Resource(id))
}

// isGone reports whether a project's folder was deleted. One that merely cannot be read is not gone.
func isGone(project spec.Location) bool {
	_, err := os.Stat(project.Dir)
	return project.Dir != "" && errors.Is(err, fs.ErrNotExist)
}

// describe takes a nil declared for a resource that is no longer in the file.
func (p *project) describe(id string, declared *spec.Resource, status reconcile.Status) api.Resource {
	resource := api.Resource{
		ID: id, Kind: status.Kind, State: cmp.Or(status.State, reconcile.Stopped), Reason: api.OrNil(status.Reason),
		PID: api.OrNil(status.PID), Restarts: status.Restarts, ExitCode: status.ExitCode, Ports: map[string]int{},
	}
	if declared != nil {
		resource.Kind, resource.Optional = cmp.Or(status.Kind, declared.Kind), declared.Optional
		for _, port := range declared.Ports {
			lease, _ := p.service.leases.Get(leases.Key{Project: p.id, ID: id, Name: port.Name})
			if number := cmp.Or(port.Fixed, lease.Port); number != 0 {
				resource.Ports[port.Name] = number
			}
		}
	}
	if status.Live {
		resource.Ports, resource.StartedAt = cloneMap(status.Ports), api.OrNil(status.StartedAt)
	}
	resource.Port = api.OrNil(resource.Ports[""])
	delete(resource.Ports, "")
	if resource.Port != nil && resource.Kind == spec.KindProcess && (declared == nil || declared.Process == nil || !declared.Process.Command.IsZero()) {
		resource.URL = new(fmt.Sprintf("http://localhost:%d", *resource.Port))
	} else if resource.Port != nil && resource.Kind == spec.KindDevDaemon {
		resource.URL = new(guard.URL(*resource.Port))
	}
	return resource
}
