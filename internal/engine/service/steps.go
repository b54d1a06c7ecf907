package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/plugins/postgres"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// ResolveStep expands a step against a project as it stands.
func (s *Service) ResolveStep(_ context.Context, request api.StepRequest) (api.ResolvedStep, error) {
	p, err := s.project(request.Location)
	if err != nil {
		return api.ResolvedStep{}, err
	}
	step, d := request.Step, p.current().clone()
	d.Spec, d.Caller, d.Earlier = request.Spec, request.Caller, nil
	r := p.resolver(d, true)
	r.keepLeases = true
	environment, err := r.stepEnvironment(step)
	if err == nil {
		r.confine(r.scope, step.Needs, step.Environment, &environment)
	}
	resolved := api.ResolvedStep{Env: environment.All, Masks: environment.Masks, Outside: map[string]string{}}
	for name, value := range environment.Declared {
		if value.Private {
			resolved.Outside[name] = environment.All[name]
		}
	}
	expand := func(template spec.Template) string {
		value, expandErr := r.scope.Expand(template)
		if err, resolved.Masks = cmp.Or(err, expandErr), append(resolved.Masks, value.Masks...); value.Private {
			resolved.Outside[string(template)] = value.Text
		}
		return value.Text
	}
	if step.Run.Shell != "" {
		resolved.Args = []string{"/bin/sh", "-c", expand(step.Run.Shell)}
	}
	for _, arg := range step.Run.Args {
		resolved.Args = append(resolved.Args, expand(arg))
	}
	resolved.With, _ = expandOptions(step.With, expand).(map[string]any)
	dir, dirErr := r.scope.Path(step.Dir)
	resolved.Dir = dir
	return resolved, cmp.Or(err, dirErr)
}

// stepEnvironment adds the variables of a cluster that the step needs, which
// also keeps it from those of the development database in the caller's shell.
func (r *resolver) stepEnvironment(step spec.Step) (resolve.Environment, error) {
	project := r.desired.Spec
	for _, id := range slices.Concat(step.Needs, project.WithNeeds(step.Needs)) {
		if resource := project.Resource(id); resource.Kind == spec.KindPostgres {
			scope := r.scope.For(r.desired.Caller)
			scope.Project = &spec.Project{Name: project.Name, Resources: project.Resources, Environment: step.Environment}
			environment, _, err := r.project.kinds[resource.Kind].Environment(scope, resource)
			return environment, err
		}
	}
	return r.scope.Environment(step.Environment, nil)
}

func expandOptions(value any, expand func(spec.Template) string) any {
	switch value := value.(type) {
	case map[string]any:
		for name, item := range value {
			value[name] = expandOptions(item, expand)
		}
	case []any:
		for i, item := range value {
			value[i] = expandOptions(item, expand)
		}
	case string:
		return expand(spec.Template(value))
	}
	return value
}

// Discard stops a throwaway project and deletes all trace of it, its clusters too.
func (s *Service) Discard(_ context.Context, selection api.Selection) (struct{}, error) {
	p, err := s.project(selection.Location)
	if err != nil {
		return struct{}{}, err
	}
	return struct{}{}, p.discard()
}

func (p *project) discard() error {
	p.discarding.Lock()
	defer p.discarding.Unlock()
	if p.current().ThrowawayOf == (probes.Identity{}) {
		return nil
	}
	s, path := p.service, p.location().Path
	s.discards.Add(1)
	defer s.changed()
	defer s.discards.Add(-1)
	// Forced, since nothing that it holds is to be kept.
	failures := []error{p.stopAndWait(p.ctx, api.StopRequest{Down: true, Force: true})}
	for _, data := range postgres.Stored(s.settings.DataDir, func(project spec.Location) bool { return project.Path == path }) {
		failures = append(failures, postgres.Delete(s.settings.DataDir, data))
	}
	if err := errors.Join(failures...); err != nil {
		return err
	}
	err := p.remove(p.ctx)
	s.mu.Lock()
	delete(s.projects, p.id)
	s.mu.Unlock()
	p.close()
	return err
}
