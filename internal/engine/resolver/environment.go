package resolver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/spec"
)

// Environment resolves that of the named resource or, with no name, of the project.
func (r *Resolver) Environment(names []string) (api.Environment, error) {
	environment, dir, err := r.environment(names)
	answer := api.Environment{Declared: map[string]string{}, All: environment.All, Unset: slices.Concat(environment.Unset, environment.Withheld), Dir: dir}
	for name := range environment.Declared {
		answer.Declared[name] = environment.All[name]
	}
	if ids, _ := r.state.Spec.Select(names); len(names) > 0 && len(ids) == 1 {
		runner := runners.NameOf(r.state.Spec.Resource(ids[0]))
		answer.Entrance = runners.Ask(r.project.Runners, runner, ids[0], func(runner kind.Enterable) *api.Entrance { return new(runner.Entrance(ids[0])) })
	}
	if len(environment.Path) > 0 {
		answer.Declared["PATH"] = environment.All["PATH"]
	}
	return answer, err
}

func (r *Resolver) environment(names []string) (environment resolve.Environment, dir string, err error) {
	file := r.state.Spec
	if len(names) == 0 {
		names = r.soleLender()
	}
	if len(names) == 0 {
		environment, err = r.Scope.Environment(file.Environment, nil)
		return environment, "", err
	}
	ids, err := file.Select(names)
	if err != nil {
		return environment, "", api.Usagef("%v", err)
	} else if len(ids) > 1 {
		return environment, "", api.Usagef("%q has several processes; name one of %s", names[0], strings.Join(ids, ", "))
	}
	environment, dir, err = r.environmentOf(r.Scope, file.Resource(ids[0]))
	if err != nil {
		err = fmt.Errorf("cannot resolve the environment of %s: %w", ids[0], err)
	}
	return environment, dir, err
}

func (r *Resolver) environmentOf(scope *resolve.Scope, resource *spec.Resource) (environment resolve.Environment, dir string, err error) {
	dir, err = runners.Call(r.project.Runners, resource.Unskipped(), func(runner kind.Runner) (dir string, err error) {
		environment, dir, err = runner.Environment(scope.From(resource.Source), resource)
		return dir, err
	})
	return environment, dir, err
}

// soleLender returns the one enabled resource that lends its variables, which are then the project's.
func (r *Resolver) soleLender() (ids []string) {
	for _, resource := range r.state.Spec.Resources {
		if resource.Enabled && r.project.Runners.Kinds.Traits(resource).LendsVariables {
			ids = append(ids, resource.ID)
		}
	}
	if len(ids) != 1 {
		return nil
	}
	return ids
}

// Clusters describes the named database servers, or all that the file declares.
func (r *Resolver) Clusters(names []string) ([]api.Cluster, error) {
	ids, err := r.state.Spec.Select(names)
	if err != nil {
		return nil, api.Usagef("%v", err)
	}
	clusters, named := []api.Cluster{}, len(names) > 0
	for _, resource := range r.state.Spec.Resources {
		_, isCluster := runners.As[kind.Connectable](r.project.Runners, resource.Kind)
		runner, _ := runners.As[kind.Connectable](r.project.Runners, runners.NameOf(resource))
		switch {
		case named && !slices.Contains(ids, resource.ID), !named && !isCluster:
			continue
		case !isCluster:
			return nil, api.Usagef("%s is a %s, and not a cluster that the database tools can open", resource.ID, resource.Kind)
		}
		cluster, err := runners.Try(r.project.Runners, resource.ID, func() (api.Cluster, error) { return runner.Describe(r.Scope.From(resource.Source), resource) })
		switch {
		case err == nil:
			clusters = append(clusters, cluster)
		// One that is switched off may well lack its password.
		case resource.Enabled || named:
			return nil, fmt.Errorf("cannot resolve %s: %w", resource.ID, err)
		}
	}
	return clusters, nil
}
