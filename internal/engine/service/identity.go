package service

import (
	"context"
	"errors"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/spec"
)

// identify finds out which project a folder is, and stores what was found.
func (s *Service) identify(location spec.Location) checkout.Resolution {
	resolution := s.shared.Checkouts.Resolve(location)
	if s.mayWrite() {
		s.warnOf(s.shared.Checkouts.Commit(resolution))
	}
	return resolution
}

func (s *Service) mayWrite() bool { return !s.shared.ReadOnly && !s.shared.Evicted.Load() }

func (s *Service) warnOf(err error) {
	if err != nil {
		s.shared.Warnings.Add(err)
	}
}

// with runs work on the project of a folder.
func (s *Service) with(ctx context.Context, location spec.Location, work func(*project.Project) error) error {
	resolution := s.identify(location)
	p, release, err := s.projects.use(ctx, resolution.Location)
	if err != nil {
		return err
	}
	defer release()
	if resolution.News != "" {
		p.Warn(errors.New(resolution.News))
	}
	if resolution.Rival != nil {
		p.Warn(errContested(resolution))
		return work(p)
	}
	defer s.record(p)
	return work(p)
}

// record ties a stored project to its folder.
func (s *Service) record(p *project.Project) {
	if s.mayWrite() && p.IsListed() {
		// Without an entry it keeps its path's data, so a full disk stops nothing.
		_ = s.shared.Checkouts.Record(p.Location(), p.State().Spec.Linked != nil)
		_ = p.SaveLocation()
	}
}

// isGone looks for a project's folder, and has the project follow one that has moved.
func (s *Service) isGone(p *project.Project) bool {
	now, gone := s.shared.Checkouts.Whereabouts(p.Location())
	if now.Path != p.Location().Path {
		if resolution := s.identify(now); resolution.Location.ID() == p.ID {
			p.Locate(resolution.Location)
			s.record(p)
		}
	}
	return gone
}

func errContested(resolution checkout.Resolution) error {
	cause := api.Refusef("this folder and %s have both been the project at one path, and that one has its data now", resolution.Rival.Location.Path)
	return api.WithRemedy(cause, "", "run `paddock up -d --take-data` to have it here instead, or `paddock up -d --new-data` to start afresh")
}

// settleClaim takes the user's word for whose the data is, if that is in doubt.
func (s *Service) settleClaim(ctx context.Context, location spec.Location, claim api.Claim) error {
	if claim == "" {
		return nil
	}
	resolution := s.identify(location)
	switch {
	case resolution.Rival == nil:
		return nil
	case claim == api.TakeData:
		// What runs there is the other folder's code.
		err := s.with(ctx, resolution.Rival.Location, func(p *project.Project) error { return p.StopAndWait(ctx, api.StopRequest{Down: true}) })
		if err != nil {
			return err
		}
	}
	return s.shared.Checkouts.Settle(resolution, claim == api.TakeData)
}

// find returns the project of a folder, for another project. Only one that is stored stays open.
func (s *Service) find(location spec.Location) (*project.Project, error) {
	var found *project.Project
	err := s.with(context.Background(), location, func(p *project.Project) error {
		found = p
		return nil
	})
	return found, err
}
