package service

import (
	"context"
	"fmt"
	"slices"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/spec"
)

// Prune stops the projects whose folder is gone, frees their leases, and drops their state and logs.
func (s *Service) Prune(ctx context.Context, request api.PruneRequest) ([]api.Pruned, error) {
	pruned := []api.Pruned{}
	var failed failures.List
	for _, p := range s.projects.all(ctx) {
		if !p.IsStored() || !project.IsGone(p.Location().Dir) {
			continue
		}
		report := p.Leftovers()
		if !request.DryRun {
			if err := p.Remove(ctx); err != nil {
				failed.Add(fmt.Errorf("cannot prune %s: %w", report.Path, err))
				continue
			}
			s.projects.closeIfUnused(p.ID)
		}
		pruned = append(pruned, report)
	}
	return pruned, failed.Err()
}

// AllData lists what is kept for every project, without sizes.
func (s *Service) AllData() []api.StoredData { return s.shared.Data.All() }

// Data lists what resources keep beyond `down`, or deletes those items that were confirmed.
func (s *Service) Data(ctx context.Context, request api.DataRequest) ([]api.StoredData, error) {
	items := s.shared.Data.List(func(item api.StoredData) bool {
		return item.Project == request.Location.Path || request.Location.Path == "" && project.IsGone(item.Folder)
	})
	if len(request.Delete) == 0 {
		s.shared.Data.Measure(items)
		return items, nil
	}
	deleted := []api.StoredData{}
	var failed failures.List
	for _, item := range items {
		if !slices.ContainsFunc(request.Delete, func(confirmed api.StoredData) bool { return confirmed.Path == item.Path }) {
			continue
		}
		err := s.with(ctx, spec.LocationOf(item.Project), func(p *project.Project) error { return p.DeleteData(item) })
		failed.Add(err)
		if err == nil {
			deleted = append(deleted, item)
		}
	}
	return deleted, failed.Err()
}
