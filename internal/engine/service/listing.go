package service

import (
	"context"
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/spec"
)

func (s *Service) listed(ctx context.Context) []*project.Project {
	return slices.DeleteFunc(s.projects.all(ctx), func(p *project.Project) bool { return !p.IsListed() })
}

// Locations returns every project that has stored state, except the throwaway ones of a check.
func (s *Service) Locations(ctx context.Context) (all []spec.Location) {
	for _, p := range s.listed(ctx) {
		all = append(all, p.Location())
	}
	return all
}

// LocationOf returns the one of Locations that has this id. It waits for no other project to open.
func (s *Service) LocationOf(id string) (location spec.Location, found bool) {
	s.projects.openStored()
	p := s.projects.byID(id)
	if p == nil || !p.IsListed() {
		return location, false
	}
	return p.Location(), true
}

// Applied returns the last applied file of every project that has one.
func (s *Service) Applied(ctx context.Context, _ struct{}) ([]api.Selection, error) {
	all := []api.Selection{}
	for _, p := range s.listed(ctx) {
		if file := p.State().Spec; len(file.Resources) > 0 {
			all = append(all, api.Selection{Location: p.Location(), Spec: file})
		}
	}
	return all, nil
}

// StatusAll returns every project that has stored state.
func (s *Service) StatusAll(ctx context.Context, _ struct{}) ([]api.Status, error) {
	all, table := []api.Status{}, &project.ProcessTable{}
	for _, p := range s.projects.all(ctx) {
		if !p.IsStored() {
			continue
		}
		s.isGone(p)
		status, err := p.Status(api.Selection{}, table)
		if err != nil {
			return nil, err
		}
		all = append(all, status)
	}
	unreadable := s.projects.unreadable()
	for _, id := range slices.Sorted(maps.Keys(unreadable)) {
		status := api.Status{Project: api.Project{ID: id, Name: id}, Resources: []api.Resource{}}
		status.Warn(unreadable[id])
		all = append(all, status)
	}
	return all, nil
}

// Overviews describes projects. Unlike Status, it leaves their warnings for a command to tell.
func (s *Service) Overviews(ctx context.Context, selections []api.Selection) (all []api.Overview, err error) {
	table := &project.ProcessTable{}
	for _, selection := range selections {
		err := s.with(ctx, selection.Location, func(p *project.Project) error {
			all = append(all, p.Overview(ctx, selection.Spec, table))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
