// Package resolver turns the resources of a desired state into definitions: it
// answers their references through their kinds, and leases their ports.
package resolver

import (
	"context"
	"fmt"
	"slices"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/internal/engine/ports"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// A Project is what stays the same from one Resolver to the next.
type Project struct {
	ID       string
	Location func() spec.Location
	HashKey  []byte
	Runners  *runners.Set
	// Pipes holds what the last apply read from env files that are FIFOs.
	Pipes *resolve.Pipes
	// Stranger returns an error that names the holder of a port, if it has one.
	Stranger  func(port int) error
	PublicURL func(file *spec.Project, resource *spec.Resource) string
	// Worktree is asked only of a file that is Linked.
	Worktree func(file *spec.Project) *resolve.Worktree
}

// A Resolver resolves against one state at one moment. It is not safe to share.
type Resolver struct {
	Scope *resolve.Scope
	// KeepLeases takes a lease as it is, even if the file now prefers another port.
	KeepLeases bool

	project Project
	state   desired.State
	leases  ports.Table

	// These are filled when first needed.
	confiners map[string]bool
	have      map[string]reconcile.Observed
	fixed     map[int]bool
	listening map[int]bool
}

// Resolver may add to state.Remembered, so that must be a copy. New leases go into table.
func (p Project) Resolver(state desired.State, table ports.Table) *Resolver {
	r := &Resolver{project: p, state: state, leases: table}
	r.Scope = &resolve.Scope{
		Location: p.Location(), Project: state.Spec, Caller: state.Caller, Remembered: state.Remembered, HashKey: p.HashKey, Pipes: p.Pipes,
		Port: r.port, Confine: r.confine, Refer: r.refer, Epoch: r.epoch,
		PublicURL: func(resource *spec.Resource) string { return p.PublicURL(state.Spec, resource) },
		MainDir:   func() string { return checkout.MainDir(r.Scope.Location.Dir) },
	}
	if state.Spec != nil && state.Spec.Linked != nil {
		r.Scope.Worktree = p.Worktree(state.Spec)
	}
	return r
}

// Define resolves a resource. An error blocks it.
func (r *Resolver) Define(resource *spec.Resource) (kind.Definition, error) {
	resource, want := r.state.AsRun(resource), r.state.Wanted[resource.ID]
	definition, err := runners.Call(r.project.Runners, resource, func(runner kind.Runner) (kind.Definition, error) {
		return runner.Define(r.ScopeOf(resource.ID), resource)
	})
	definition.Generation, definition.Inherit = want.Generation, want.Inherit
	definition.RunAsked = want.RunGeneration != 0 && want.RunGeneration == want.Generation
	return definition, err
}

// ScopeOf returns the scope of a resource's file, with the caller that last applied it.
func (r *Resolver) ScopeOf(id string) *resolve.Scope {
	scope := r.Scope
	if caller, found := r.state.EarlierCallerOf(id); found {
		scope = scope.For(caller)
	}
	if resource := r.state.Spec.Resource(id); resource != nil {
		return scope.From(resource.Source)
	}
	return scope
}

// Observed returns what runs, as it was when first asked.
func (r *Resolver) Observed() map[string]reconcile.Observed {
	if r.have == nil {
		r.have = r.project.Runners.Observe()
	}
	return r.have
}

// ValueOf returns what a reference of a resource comes to, or else why it comes to nothing.
func (r *Resolver) ValueOf(referrer string, reference spec.Reference) string {
	value, err := r.ScopeOf(referrer).LookUp(reference)
	if err != nil {
		return err.Error()
	}
	return value.Text
}

func (r *Resolver) refer(scope *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error) {
	if _, err := r.project.Runners.Kinds.Of(resource); err != nil {
		return resolve.Value{}, fmt.Errorf("it refers to %s, but %w", reference, err)
	}
	return runners.Call(r.project.Runners, resource.Unskipped(), func(runner kind.Runner) (resolve.Value, error) {
		return runner.Refer(scope, resource, reference)
	})
}

func (r *Resolver) epoch(resource *spec.Resource) kind.Epoch {
	if !r.project.Runners.Kinds.Traits(resource).HasContents {
		return kind.Epoch{}
	}
	return runners.Ask(r.project.Runners, runners.NameOf(resource), resource.ID, func(runner kind.Stateful) kind.Epoch { return runner.Epoch(resource.ID) })
}

// confine goes by the nearest need that has a say in environments.
func (r *Resolver) confine(scope *resolve.Scope, needs []string, declared spec.Environment, e *resolve.Environment) {
	file := r.state.Spec
	if r.confiners == nil {
		r.confiners = map[string]bool{}
		for _, resource := range file.Resources {
			if _, ok := runners.As[kind.Confining](r.project.Runners, resource.Kind); ok {
				r.confiners[resource.ID] = true
			}
		}
	}
	if len(r.confiners) == 0 {
		return
	}
	for _, id := range slices.Concat(needs, file.WithNeeds(needs)) {
		if r.confiners[id] {
			resource := file.Resource(id)
			runner, _ := runners.As[kind.Confining](r.project.Runners, runners.NameOf(resource))
			runner.Confine(scope.From(resource.Source), resource, declared, e)
			return
		}
	}
}

// Obstacle returns what would keep a definition from starting once the plan's stops are done.
func (r *Resolver) Obstacle(definition kind.Definition) error {
	var failed failures.List
	for _, port := range definition.Ports {
		if port.Fixed != 0 && definition.Binds[port.Name] != 0 && r.isTaken(definition.ID, port.Fixed) && !r.isGivenUp(port.Fixed) {
			failed.Add(r.project.Stranger(port.Fixed))
		}
	}
	isJob := func(id string) bool { return r.project.Runners.Kinds.Traits(r.state.Spec.Resource(id)).Job }
	// A job that it needs may be what makes its folder or its program.
	if !slices.ContainsFunc(r.state.Spec.WithNeeds(definition.Needs), isJob) {
		_, err := runners.Call(r.project.Runners, definition.Resource, func(runner kind.Runner) (struct{}, error) {
			return struct{}{}, runner.Obstacle(definition)
		})
		failed.Add(err)
	}
	return failed.Err()
}

// Drift returns where a running resource differs from its definition. It may ask a server, and so be slow.
func (r *Resolver) Drift(ctx context.Context, definition kind.Definition) []reconcile.FieldChange {
	return runners.Ask(r.project.Runners, runners.NameOf(definition.Resource), definition.ID, func(runner kind.Drifting) []reconcile.FieldChange {
		return runner.Drift(ctx, definition)
	})
}

// Advise returns what a definition's kind has to tell that is no change.
func (r *Resolver) Advise(definition kind.Definition) []string {
	own := runners.Ask(r.project.Runners, runners.NameOf(definition.Resource), definition.ID, func(runner kind.Advising) []string {
		return runner.Advise(definition)
	})
	return append(own, r.worktreeNotes(definition)...)
}

// Each process has its own copy of its environment, in the supervisor and on disk, so the sum is bounded.
const (
	mostVariables        = 1_000_000
	mostEnvironmentBytes = 256 << 20
)

// CheckSize refuses resources whose declared environments together are past the limit.
func (r *Resolver) CheckSize(ids []string) error {
	const remedy = "give each process only the env files that it needs"
	var allVariables, allBytes int
	for _, id := range ids {
		resource := r.state.Spec.Resource(id)
		variables, bytes := r.Scope.From(resource.Source).Measure(r.project.Runners.Kinds.Outline(resource).Environment)
		allVariables, allBytes = allVariables+variables, allBytes+bytes
		if allVariables > mostVariables {
			return api.WithRemedy(api.Usagef("the project's environments hold over %d variables in all, which is the limit", mostVariables), "", remedy)
		} else if allBytes > mostEnvironmentBytes {
			return api.WithRemedy(api.Usagef("the project's environments hold over %d MiB in all, which is the limit", mostEnvironmentBytes>>20), "", remedy)
		}
	}
	return nil
}
