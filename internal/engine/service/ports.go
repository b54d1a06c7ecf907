package service

import (
	"context"
	"fmt"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/ports"
	"github.com/paddock-run/paddock/probes"
)

// Ports returns the TCP listeners on a port, or all of them for 0, with their owners.
func (s *Service) Ports(ctx context.Context, port int) ([]api.Port, error) {
	return s.owners().List(ctx, port)
}

// StopPort ends what listens on a port.
func (s *Service) StopPort(ctx context.Context, request api.StopPortRequest) (api.PortStopped, error) {
	return s.owners().Stop(ctx, request)
}

func (s *Service) owners() ports.Owners {
	return ports.Owners{Claims: s.claims, StopResource: s.stopCandidate}
}

func (s *Service) claims(ctx context.Context, table *probes.Table) (claims []ports.Claim, err error) {
	for _, p := range s.projects.all(ctx) {
		claims = append(claims, p.Claims(table)...)
	}
	// With a project missing, its processes would pass for strangers.
	return claims, ctx.Err()
}

func (s *Service) stopCandidate(ctx context.Context, candidate api.Candidate) error {
	for _, p := range s.projects.all(ctx) {
		if p.ID == candidate.ProjectID {
			return p.StopAndWait(ctx, api.StopRequest{Selection: api.Selection{Names: []string{candidate.ID}}})
		}
	}
	return fmt.Errorf("the project %s is gone", candidate.Project)
}

// strangerOn returns an error that names the holder of a port, if it has one.
func (s *Service) strangerOn(port int) error {
	listeners, err := probes.Listeners(port)
	if err != nil || len(listeners) == 0 {
		return err
	}
	// The other projects only improve the wording, which is not worth a long wait.
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	holder := probes.DescribeHolder(listeners)
	for _, p := range s.projects.all(ctx) {
		if id := p.HolderOf(port); id != "" {
			return fmt.Errorf("port %d is held by %s, of %q in the project %s; stop that, or write port: {prefer: %[1]d}", port, holder, id, p.Location().Path)
		}
	}
	return fmt.Errorf("port %d is held by %s; stop it with `paddock ports stop %[1]d`, or write port: {prefer: %[1]d}", port, holder)
}
