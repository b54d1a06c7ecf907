package service

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/spec"
)

// Prune stops the projects whose folder is gone, frees their leases, and drops their state and logs.
func (s *Service) Prune(ctx context.Context, request api.PruneRequest) ([]api.Pruned, error) {
	pruned := []api.Pruned{}
	var failed failures.List
	for _, p := range s.projects.all(ctx) {
		if !p.IsStored() || !s.isGone(p) || request.Path != "" && request.Path != p.Location().Path {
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
	if !request.DryRun {
		s.forgetUnkept()
	}
	return pruned, failed.Err()
}

func (s *Service) forgetUnkept() {
	s.warnOf(s.shared.Checkouts.Forget(s.shared.Settings.HasProjectOrData))
}

// StopAll stops every project. Linked worktrees go first, since they may use what their main checkout runs.
func (s *Service) StopAll(ctx context.Context, request api.StopRequest) ([]api.Stopped, error) {
	projects, stopped := s.listed(ctx), []api.Stopped{}
	errs := make([]error, len(projects))
	for _, linked := range []bool{true, false} {
		var stops sync.WaitGroup
		for i, p := range projects {
			if (p.State().Spec.Linked != nil) != linked {
				continue
			}
			if running := inOperation(p); len(running.Stopped) > 0 {
				stopped = append(stopped, running)
			}
			stops.Go(func() {
				if err := p.StopAndWait(ctx, request); err != nil {
					errs[i] = fmt.Errorf("%s: %w", p.Location().Path, err)
				}
			})
		}
		stops.Wait()
	}
	return stopped, failures.Join(errs...)
}

// inOperation names what runs in a project, and what would run without being asked: what sleeps, or has a schedule.
func inOperation(p *project.Project) api.Stopped {
	running, state := p.Leftovers(), p.State()
	ids := running.Stopped
	for id, wanted := range state.Wanted {
		if state.Asleep || wanted.Timetable.Schedule != "" {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return api.Stopped{Path: running.Path, Stopped: slices.Compact(ids)}
}

// AllData lists what is kept for every project, without sizes.
func (s *Service) AllData() []api.StoredData { return s.shared.Data.All() }

// selectData returns the items that a request is about, each with why it must be kept, if it must.
func (s *Service) selectData(ctx context.Context, request api.DataRequest) []api.StoredData {
	locations, namedBy := map[string]spec.Location{}, map[string]string{}
	for _, p := range s.listed(ctx) {
		isGone := s.isGone(p)
		locations[p.ID] = p.Location()
		if isGone {
			continue
		}
		for _, folder := range p.NamedFolders() {
			real, _ := filepath.EvalSymlinks(folder)
			namedBy[cmp.Or(real, folder)] = p.Location().Path
		}
	}
	named, selected := request.Location.Path != "", []api.StoredData{}
	if named {
		request.Location = s.identify(request.Location).Location
	}
	for _, item := range s.shared.Data.All() {
		isNamed := named && item.ProjectID == request.Location.ID()
		// Its own record may be lost, or older.
		last, known := locations[item.ProjectID]
		if !known && isNamed {
			last = request.Location
		} else if !known {
			last = spec.Location{Path: item.Project, Dir: item.Folder, Identity: item.ProjectID}
		}
		now, isGone := s.shared.Checkouts.Whereabouts(last)
		item.Project, item.Folder, item.Unused = now.Path, now.Dir, isGone || item.Replaced
		if isGone && !named && checkout.IsMissing(filepath.Dir(item.Folder)) && !s.shared.Checkouts.IsRemoved(item.ProjectID) {
			item.KeptSince = "its parent folder is missing too, as on a disk that is not mounted; to delete it, add --project " + item.Project
		}
		for folder, owner := range namedBy {
			if strings.HasPrefix(folder+"/", item.Path+"/") {
				item.Unused, item.KeptSince = false, owner+" names it"
			}
		}
		if isNamed || request.All || !named && (isGone || item.Replaced) {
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
		err := s.deleteItem(ctx, item)
		failed.Add(err)
		if err == nil {
			deleted = append(deleted, item)
		}
	}
	s.forgetUnkept()
	return deleted, failed.Err()
}

// deleteItem goes by id, since the path may be another project's by now.
func (s *Service) deleteItem(ctx context.Context, item api.StoredData) error {
	p, release, err := s.projects.use(ctx, spec.Location{Identity: item.ProjectID})
	if err != nil {
		return err
	}
	defer release()
	return p.DeleteData(item)
}
