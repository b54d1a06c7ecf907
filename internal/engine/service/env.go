package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// Env resolves the environment of one resource, or of the project. Ports are
// leased if need be, so that a later `up` uses the same.
func (s *Service) Env(_ context.Context, request api.EnvRequest) (api.Environment, error) {
	var environment resolve.Environment
	var dir string
	err := s.resolving(request, func(r *resolver) (err error) {
		environment, dir, err = r.environment(request.Names)
		return err
	})
	answer := api.Environment{Declared: map[string]string{}, All: environment.All, Unset: slices.Concat(environment.Unset, environment.Withheld), Dir: dir}
	for name := range environment.Declared {
		answer.Declared[name] = environment.All[name]
	}
	if len(environment.Path) > 0 {
		answer.Declared["PATH"] = environment.All["PATH"]
	}
	return answer, err
}

// resolving runs work against the caller's file and environment, and stores the leases that it took.
func (s *Service) resolving(request api.EnvRequest, work func(*resolver) error) error {
	p, err := s.project(request.Location)
	if err != nil {
		return err
	}
	p.applying.Lock()
	defer p.applying.Unlock()
	d := p.current().clone()
	d.Spec, d.Caller = d.orApplied(request.Spec, request.Caller)
	r := p.resolver(d, s.readOnly)
	r.keepLeases = true
	if err := work(r); err != nil || s.readOnly {
		return err
	}
	// Leases must belong to a project that `prune` can find, and generated passwords come from its key.
	return cmp.Or(p.saveAbout(), s.leaseSaver.Flush())
}

// soleCluster returns the one enabled cluster, whose variables are then the project's.
func soleCluster(project *spec.Project) (ids []string) {
	for _, resource := range project.Resources {
		if resource.Kind == spec.KindPostgres && resource.Enabled {
			ids = append(ids, resource.ID)
		}
	}
	if len(ids) != 1 {
		return nil
	}
	return ids
}

func (r *resolver) environment(names []string) (environment resolve.Environment, dir string, err error) {
	if len(names) == 0 {
		names = soleCluster(r.desired.Spec)
	}
	if len(names) == 0 {
		environment, err = r.scope.Environment(r.desired.Spec.Environment, nil)
		return environment, "", err
	}
	ids, err := r.desired.Spec.Select(names)
	if err != nil {
		return environment, "", api.Usagef("%v", err)
	} else if len(ids) > 1 {
		return environment, "", api.Usagef("%q has several processes; name one of %s", names[0], strings.Join(ids, ", "))
	}
	resource := r.desired.Spec.Resource(ids[0])
	k, err := r.project.kindOf(resource)
	if err == nil {
		environment, dir, err = k.Environment(r.scope, resource)
	}
	if err != nil {
		err = fmt.Errorf("cannot resolve the environment of %s: %w", resource.ID, err)
	}
	return environment, dir, err
}
