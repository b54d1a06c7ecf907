package project

import (
	"context"

	"github.com/paddock-run/paddock/internal/base/await"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/resolver"
)

// Env resolves the environment of one resource, or of the project.
func (p *Project) Env(ctx context.Context, request api.EnvRequest) (api.Environment, error) {
	return resolveForCaller(ctx, p, request, (*resolver.Resolver).Environment)
}

// Clusters returns the named clusters, or all that the file declares, for the database tools.
func (p *Project) Clusters(ctx context.Context, request api.EnvRequest) ([]api.Cluster, error) {
	return resolveForCaller(ctx, p, request, (*resolver.Resolver).Clusters)
}

// resolveForCaller goes by the caller's file and environment. Ports are leased if need be, so that a later `up` uses the same.
func resolveForCaller[T any](ctx context.Context, p *Project, request api.EnvRequest, work func(*resolver.Resolver, []string) (T, error)) (T, error) {
	if request.Wake {
		if err := p.wakeFor(ctx, request); err != nil {
			return *new(T), err
		}
	}
	state := p.State().Clone()
	state.Spec, state.Caller = orApplied(state, request.Spec, request.Caller)
	r := p.resolving.Resolver(state, p.shared.Leases)
	if p.shared.ReadOnly {
		r = p.dryResolver(state)
	}
	r.KeepLeases = true
	answer, err := await.Result(ctx, func() (T, error) { return work(r, request.Names) })
	if err != nil || p.shared.ReadOnly {
		return answer, err
	}
	// Leases must belong to a project that `prune` can find, and generated passwords come from its key.
	return answer, failures.Join(p.store.SaveIdentity(), p.shared.Leases.Flush(), p.leaseFirstName(state.Spec))
}

// ResolveStep expands a step against the project as it stands. It stores nothing.
func (p *Project) ResolveStep(ctx context.Context, request api.StepRequest) (api.ResolvedStep, error) {
	if request.Wake {
		if err := p.wakeFor(ctx, request.EnvRequest); err != nil {
			return api.ResolvedStep{}, err
		}
	}
	state := p.State()
	state.Spec, state.Caller, state.Earlier = request.Spec, request.Caller, nil
	r := p.dryResolver(state)
	r.KeepLeases = true
	return await.Result(ctx, func() (api.ResolvedStep, error) { return r.Step(request.Step) })
}

// LastEnvironment returns the variables that a start from the dashboard would get.
func (p *Project) LastEnvironment() map[string]string {
	_, caller := orApplied(p.State(), nil, nil)
	return caller
}
