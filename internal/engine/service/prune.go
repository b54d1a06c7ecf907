package service

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/leases"
)

// Prune stops the projects whose folder is gone, frees their leases, and drops
// their state and logs.
func (s *Service) Prune(ctx context.Context, request api.PruneRequest) ([]api.Pruned, error) {
	pruned := []api.Pruned{}
	var failures []error
	for _, p := range s.openAll() {
		if !p.isStored() || !isGone(p.location()) {
			continue
		}
		report := p.leftovers()
		if !request.DryRun {
			if err := p.remove(ctx); err != nil {
				failures = append(failures, fmt.Errorf("cannot prune %s: %w", report.Path, err))
				continue
			}
		}
		pruned = append(pruned, report)
	}
	return pruned, errors.Join(failures...)
}

func (p *project) leftovers() api.Pruned {
	report := api.Pruned{Path: p.location().Path, Stopped: []string{}, Ports: []int{}}
	have := p.observe()
	for _, resource := range p.known(nil).Resources {
		if got := have[resource.ID]; got.Live {
			report.Stopped = append(report.Stopped, resource.ID)
		}
	}
	for _, lease := range p.service.leases.All() {
		if lease.Project == p.id {
			report.Ports = append(report.Ports, lease.Port)
		}
	}
	return report
}

// stopAndWait returns once what the request names is gone.
func (p *project) stopAndWait(ctx context.Context, request api.StopRequest) error {
	accepted, err := p.stop(request)
	if err != nil {
		return err
	}
	return p.follow(ctx, api.FollowRequest{Goal: accepted.Goal}, func(event api.Event) error {
		if event.Outcome != nil && len(event.Outcome.Failures) > 0 {
			return errors.New(event.Outcome.Failures[0].Reason)
		}
		return nil
	})
}

func (p *project) remove(ctx context.Context) error {
	if err := p.stopAndWait(ctx, api.StopRequest{Down: true}); err != nil {
		return err
	}
	s := p.service
	p.applying.Lock()
	defer p.applying.Unlock()
	if len(p.current().Wanted) > 0 {
		return errors.New("it was started again meanwhile")
	}
	if s.leases.Release(func(lease leases.Lease) bool { return lease.Project == p.id }) {
		s.leaseSaver.Changed()
	}
	for id := range p.observe() {
		if err := (driver{p}).Forget(id); err != nil {
			return err
		}
	}
	p.set(desired{}.clone())
	p.aboutIsSaved = false
	p.loop.Converge()
	// The pass above came while the project was still listed.
	defer s.announcePass()
	return errors.Join(s.leaseSaver.Flush(), s.logs.Remove(p.id), os.RemoveAll(s.settings.PassedSteps(p.id)), os.RemoveAll(p.dir))
}
