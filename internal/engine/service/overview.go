package service

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/spec"
)

// Remember makes a project known, with the caller's environment for later starts. It starts nothing.
func (s *Service) Remember(_ context.Context, request api.ApplyRequest) (struct{}, error) {
	p, err := s.project(request.Location)
	if err != nil {
		return struct{}{}, err
	}
	p.applying.Lock()
	defer p.applying.Unlock()
	next := p.current().clone()
	if len(next.Spec.Resources) == 0 && request.Spec != nil {
		next.Spec, next.Digest = request.Spec, ""
	}
	if len(next.Caller) == 0 {
		next.Caller = request.Caller
	}
	if err := p.save(next); err != nil {
		return struct{}{}, err
	}
	p.set(next)
	p.loop.Wake()
	return struct{}{}, nil
}

// Locations returns every project that has stored state, except the throwaway ones of a check.
func (s *Service) Locations() (all []spec.Location) {
	for _, p := range s.listed() {
		all = append(all, p.location())
	}
	return all
}

func (s *Service) listed() (all []*project) {
	for _, p := range s.openAll() {
		if p.isStored() && p.location().Path != "" && p.current().ThrowawayOf.PID == 0 {
			all = append(all, p)
		}
	}
	return all
}

// Overviews describes projects. Unlike Status, it leaves their warnings for a command to tell.
func (s *Service) Overviews(ctx context.Context, selections []api.Selection) ([]api.Overview, error) {
	var all []api.Overview
	table := &lazyTable{}
	for _, selection := range selections {
		p, err := s.project(selection.Location)
		if err != nil {
			return nil, err
		}
		all = append(all, p.overview(ctx, selection.Spec, table))
	}
	return all, nil
}

func (p *project) overview(ctx context.Context, file *spec.Project, table *lazyTable) api.Overview {
	known, applied, view := p.known(file), p.current().clone(), p.view()
	var ids []string
	for _, resource := range known.Resources {
		ids = append(ids, resource.ID)
	}
	status := p.status(file, ids, table)
	overview := api.Overview{
		Project: status.Project, Warnings: slices.Concat(p.service.warnings.peek(), p.warnings.peek(), status.Warnings),
		Edited: file != nil && !maps.Equal(definitions(file), definitions(applied.Spec)),
	}
	scope := p.resolver(applied, true).scope
	for _, resource := range status.Resources {
		declared := known.Resource(resource.ID)
		if resource.StartedAt != nil {
			declared = cmp.Or(applied.Spec.Resource(resource.ID), declared)
		}
		detail := api.Detail{Resource: resource, Description: declared.Description, Enabled: declared.Enabled || declared.EnabledInApplication, Needs: declared.Needs}
		if process := declared.Process; process != nil && !process.Command.IsZero() {
			detail.Command, detail.Job = redact.Command(process.Command), process.Once
			detail.Dir, _ = scope.Path(process.Repo, process.Dir)
		} else if cluster := declared.Postgres; cluster != nil && cluster.DataDir != "" {
			detail.Dir, _ = scope.Path(cluster.DataDir)
		}
		if began := view.Resources[resource.ID].StartedAt; resource.State == reconcile.Crashed && !began.IsZero() {
			if detail.LastError = p.lastLine(ctx, resource.ID, began, logs.Stderr); detail.LastError == "" {
				detail.LastError = p.lastLine(ctx, resource.ID, began, logs.Stdout)
			}
		}
		overview.Resources = append(overview.Resources, detail)
	}
	return overview
}

// definitions are compared as they are stored, where an empty list is an absent one.
func definitions(file *spec.Project) map[string]string {
	all := map[string]string{}
	for _, resource := range file.Resources {
		text, _ := json.Marshal(resource)
		all[resource.ID] = string(text)
	}
	return all
}

func (p *project) lastLine(ctx context.Context, id string, since time.Time, stream logs.Stream) string {
	for _, line := range slices.Backward(p.tail(ctx, id, since, stream)) {
		if line = strings.TrimSpace(line); line != "" {
			return line
		}
	}
	return ""
}

// Changed returns a channel that is closed once any project has made another pass.
func (s *Service) Changed() <-chan struct{} {
	s.passMu.Lock()
	defer s.passMu.Unlock()
	if s.nextPass == nil {
		s.nextPass = make(chan struct{})
	}
	return s.nextPass
}

func (s *Service) announcePass() {
	s.changed()
	s.passMu.Lock()
	defer s.passMu.Unlock()
	if s.nextPass != nil {
		close(s.nextPass)
		s.nextPass = nil
	}
}
