package service

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

// Applied returns the last applied file of every project that has one.
func (s *Service) Applied(context.Context, struct{}) ([]api.Selection, error) {
	all := []api.Selection{}
	for _, p := range s.openAll() {
		if d := p.current(); p.isStored() && p.location().Path != "" && d.ThrowawayOf.PID == 0 && len(d.Spec.Resources) > 0 {
			all = append(all, api.Selection{Location: p.location(), Spec: d.Spec})
		}
	}
	return all, nil
}

// orApplied fills in what a caller with no file or no shell leaves out.
func (d desired) orApplied(file *spec.Project, caller map[string]string) (*spec.Project, map[string]string) {
	if file == nil {
		file = d.Spec
	}
	switch {
	case len(caller) > 0:
	case len(d.Caller) > 0:
		caller = d.Caller
	default:
		// After `down` there is only the environment that the supervisor was started from.
		caller = OwnEnvironment()
	}
	return file, caller
}

// OwnEnvironment returns the variables that the supervisor was started with.
func OwnEnvironment() map[string]string {
	variables := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); name != unit.MarkerVariable {
			variables[name] = value
		}
	}
	return variables
}

// LastEnvironment returns the variables that a start from the dashboard would get.
func (s *Service) LastEnvironment(location spec.Location) (map[string]string, error) {
	p, err := s.project(location)
	if err != nil {
		return nil, err
	}
	_, caller := p.current().orApplied(nil, nil)
	return caller, nil
}

// SetURL tells the service where it is served over HTTP, or warns that it is not.
func (s *Service) SetURL(url string, err error) {
	if s.url, s.noURL = url, err; err != nil {
		s.warnings.add(err.Error())
	}
}

// URL returns where the dashboard is, or why there is none.
func (s *Service) URL(context.Context, struct{}) (string, error) { return s.url, s.noURL }

// StopProcesses stops all but the databases, in every project, and returns once that is done.
func (s *Service) StopProcesses(ctx context.Context) error {
	var failures []error
	for _, p := range s.opened() {
		var ids []string
		for _, resource := range p.known(nil).Resources {
			if resource.Kind != spec.KindPostgres {
				ids = append(ids, resource.ID)
			}
		}
		if len(ids) > 0 && p.busy() {
			failures = append(failures, p.stopAndWait(ctx, api.StopRequest{Selection: api.Selection{Names: ids}}))
		}
	}
	return errors.Join(failures...)
}
