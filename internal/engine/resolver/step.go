package resolver

import (
	"slices"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/spec"
)

// Step expands a step of a pipeline.
func (r *Resolver) Step(step spec.Step) (api.ResolvedStep, error) {
	var failed failures.List
	environment, err := runners.Try(r.project.Runners, "", func() (resolve.Environment, error) { return r.stepEnvironment(step) })
	failed.Add(err)
	resolved := api.ResolvedStep{Env: environment.All, Masks: verbatim.ListOf(environment.Masks), Outside: map[string]string{}}
	for name, value := range environment.Declared {
		if value.Private {
			resolved.Outside[name] = environment.All[name]
		}
	}
	expand := func(template spec.Template) string {
		value, err := r.Scope.Expand(template)
		failed.Add(err)
		resolved.Masks = append(resolved.Masks, verbatim.ListOf(value.Masks)...)
		if value.Private {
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
	resolved.Dir, err = r.Scope.Path(step.Dir)
	failed.Add(err)
	return resolved, failed.Err()
}

// stepEnvironment adds the variables that its nearest such need lends, which
// also keeps it from those of the development database in the caller's shell.
func (r *Resolver) stepEnvironment(step spec.Step) (resolve.Environment, error) {
	file := r.state.Spec
	for _, id := range slices.Concat(step.Needs, file.WithNeeds(step.Needs)) {
		if lender := file.Resource(id); r.project.Runners.Kinds.Traits(lender).LendsVariables {
			scope := r.Scope.For(r.state.Caller)
			scope.Project = &spec.Project{Name: file.Name, Resources: file.Resources, Included: file.Included, Environment: step.Environment}
			environment, _, err := r.environmentOf(scope, lender)
			if err == nil {
				r.confine(r.Scope, step.Needs, step.Environment, &environment)
			}
			return environment, err
		}
	}
	return r.Scope.EnvironmentFor(step.Needs, step.Environment, nil)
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
