package service

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
		if !p.IsStored() || !project.IsGone(p.Location().Dir) || request.Path != "" && request.Path != p.Location().Path {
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

// selectData returns the items that a request is about, each with why it must be kept, if it must.
func (s *Service) selectData(ctx context.Context, request api.DataRequest) []api.StoredData {
	locations, namedBy := map[string]spec.Location{}, map[string]string{}
	for _, p := range s.listed(ctx) {
		locations[p.ID] = p.Location()
		if project.IsGone(p.Location().Dir) {
			continue
		}
		for _, folder := range p.NamedFolders() {
			real, _ := filepath.EvalSymlinks(folder)
			namedBy[cmp.Or(real, folder)] = p.Location().Path
		}
	}
	named, selected := request.Location.Path != "", []api.StoredData{}
	for _, item := range s.shared.Data.All() {
		isNamed := named && item.ProjectID == request.Location.ID()
		// Its own record may be lost, or older.
		if location, known := locations[item.ProjectID]; known {
			item.Project, item.Folder = location.Path, location.Dir
		} else if isNamed {
			item.Project, item.Folder = request.Location.Path, request.Location.Dir
		}
		item.Unused = project.IsGone(item.Folder)
		if item.Unused && !named && project.IsGone(filepath.Dir(item.Folder)) {
			item.KeptSince = "its parent folder is missing too, as on a disk that is not mounted; to delete it, add --project " + item.Project
		}
		for folder, owner := range namedBy {
			if strings.HasPrefix(folder+"/", item.Path+"/") {
				item.Unused, item.KeptSince = false, owner+" names it"
			}
		}
		if isNamed || request.All || !named && project.IsGone(item.Folder) {
			selected = append(selected, item)
		}
	}
	return selected
}

// Data lists what resources keep beyond `down`, or deletes those items that were confirmed.
func (s *Service) Data(ctx context.Context, request api.DataRequest) ([]api.StoredData, error) {
	items := s.selectData(ctx, request)
	if len(request.Delete) == 0 {
		s.shared.Data.Measure(items)
		return items, nil
	}
	deleted := []api.StoredData{}
	var failed failures.List
	for _, item := range items {
		if item.KeptSince != "" || !slices.ContainsFunc(request.Delete, func(confirmed api.StoredData) bool { return confirmed.Path == item.Path }) {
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
