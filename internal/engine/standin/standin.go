// Package standin is the runner of what a project does not run itself: the resources that a worktree
// shares with the main checkout, the jobs that it skips for their sake, and what is lent to the user.
package standin

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// Main is the main checkout's project.
type Main interface {
	// Source returns one of its resources, as applied.
	Source(id, kindName string) (kind.Source, error)
	// View does no I/O.
	View() *reconcile.View
	// Use keeps it awake until end is called.
	Use() (end func())
	// Want starts a resource there, unless it runs already.
	Want(ctx context.Context, id string) error
}

// A Runner implements kind.Runner for resources of any kind. It never stops anything.
type Runner struct {
	kind.Instances[*instance]
	host kind.Host
	dir  string
	main func() (Main, error)
}

type record struct {
	kind.Life
	Kind    string `json:"kind"`
	StandIn string `json:"stand_in"`
	// Ports are those of a loan.
	Ports map[string]int `json:"ports,omitempty"`
}

type instance struct {
	id     string
	record *kind.Record[record]
	// main is nil for a skipped job, and for a main checkout that cannot be found.
	main Main
	done chan struct{}
	// listening is true while something holds the main port of a loan.
	listening atomic.Bool
}

// Open takes over what an earlier supervisor stood in for.
func Open(host kind.Host, main func() (Main, error)) (*Runner, error) {
	r := &Runner{host: host, dir: filepath.Join(host.Dir, "stand-ins"), main: main}
	return r, kind.Adopt(host, r.dir, func(id string, rec record) error {
		r.follow(id, rec)
		return nil
	})
}

func (r *Runner) follow(id string, rec record) *instance {
	in := &instance{id: id, record: kind.NewRecord(r.host, r.dir, id, rec), done: make(chan struct{})}
	if rec.StandIn == spec.StandInShared {
		if main, err := r.main(); err == nil {
			in.main = main
		}
	}
	if rec.Ports[""] != 0 {
		if in.look(); !r.host.ReadOnly {
			go in.watchPort(r.host.Wake)
		}
	}
	r.Put(id, in)
	if in.main != nil && !r.host.ReadOnly {
		go in.relayPasses(r.host.Wake)
	}
	return in
}

func (in *instance) relayPasses(wake func()) {
	defer in.main.Use()()
	for {
		view := in.main.View()
		wake()
		select {
		case <-view.Outdated():
		case <-in.done:
			return
		}
	}
}

// Observe implements kind.Instance.
func (in *instance) Observe() reconcile.Observed {
	rec := in.record.Get()
	got := rec.Observed()
	got.Kind = rec.Kind
	if rec.StandIn == spec.StandInLent {
		return in.observeLoan(got, rec)
	}
	if rec.StandIn == spec.StandInSkipped {
		got.State, got.Reason, got.Finished = reconcile.Done, "skipped, since it needs shared data", true
		return got
	}
	var there reconcile.Status
	if in.main != nil {
		there = in.main.View().Resources[in.id]
	}
	got.State, got.Reason, got.Live = there.State, "the main checkout's", true
	got.Ports, got.Timeout, got.StartedAt = there.Ports, cmp.Or(there.Timeout, 5*time.Minute), cmp.Or(there.StartedAt, got.StartedAt)
	if there.Reason != "" {
		got.Reason += ": " + there.Reason
	}
	switch {
	case there.State == reconcile.Ready || there.State == reconcile.Done || there.State == reconcile.Unhealthy:
	case there.State == reconcile.Blocked || there.State == reconcile.Crashed && there.RetryAt.IsZero():
		got.State, got.Live = reconcile.Crashed, false
	case there.Wanted && there.State != reconcile.Stopped:
		got.State = reconcile.Starting
	default:
		got.State, got.Reason, got.Live = reconcile.Stopped, "the main checkout has stopped it", false
	}
	return got
}

func (r *Runner) source(resource *spec.Resource) (kind.Source, error) {
	main, err := r.main()
	if err == nil {
		var source kind.Source
		if source, err = main.Source(resource.ID, resource.Kind); err == nil {
			return source, nil
		}
	}
	return kind.Source{}, fmt.Errorf("%s is shared, but %w; run `paddock up -d` there, or take it out of `worktrees.share`", resource.ID, err)
}

// Define implements kind.Runner.
func (r *Runner) Define(scope *resolve.Scope, resource *spec.Resource) (kind.Definition, error) {
	fields := scope.Fields()
	fields.Restart(resource.StandIn, "true")
	if resource.StandIn == spec.StandInLent {
		ports, err := scope.Ports(resource)
		for name, port := range ports {
			fields.Restart(kind.PortPath(name), strconv.Itoa(port))
		}
		return kind.Definition{Resource: resource, Fields: fields.List(), Launch: ports}, err
	}
	definition := kind.Definition{Resource: resource, Fields: fields.List()}
	if resource.StandIn == spec.StandInSkipped {
		return definition, nil
	}
	_, err := r.source(resource)
	return definition, err
}

// Refer implements kind.Runner.
func (r *Runner) Refer(_ *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error) {
	source, err := r.source(resource)
	if err != nil {
		return resolve.Value{}, err
	}
	return source.Runner.Refer(source.Scope, source.Resource, reference)
}

// Environment implements kind.Runner: this checkout's, with the variables that lead to the shared resource.
func (r *Runner) Environment(scope *resolve.Scope, resource *spec.Resource) (resolve.Environment, string, error) {
	source, err := r.source(resource)
	if err != nil {
		return resolve.Environment{}, "", err
	}
	own, err := scope.From("").Environment(scope.Project.Environment, nil)
	if err != nil {
		return own, "", err
	}
	bare := source.Scope.For(own.All)
	bare.Project = &spec.Project{Name: bare.Project.Name, Resources: bare.Project.Resources}
	environment, _, err := source.Runner.Environment(bare, source.Resource)
	if err != nil {
		return environment, "", err
	}
	for name, value := range own.Declared {
		isSpeltOut := slices.ContainsFunc(scope.Project.Environment.Variables, func(v spec.Variable) bool { return v.Name == name })
		if _, isLent := environment.Declared[name]; isSpeltOut || !isLent {
			environment.Set(name, value)
		}
	}
	return environment, "", nil
}

// Describe implements kind.Connectable, for a kind that does.
func (r *Runner) Describe(_ *resolve.Scope, resource *spec.Resource) (api.Cluster, error) {
	source, err := r.source(resource)
	if err != nil {
		return api.Cluster{}, err
	}
	cluster, err := source.Runner.(kind.Connectable).Describe(source.Scope, source.Resource)
	cluster.Shared = true
	return cluster, err
}

// Confine implements kind.Confining, for a kind that does.
func (r *Runner) Confine(_ *resolve.Scope, resource *spec.Resource, declared spec.Environment, e *resolve.Environment) {
	if source, err := r.source(resource); err == nil {
		source.Runner.(kind.Confining).Confine(source.Scope, source.Resource, declared, e)
	}
}

// Start implements kind.Runner.
func (r *Runner) Start(ctx context.Context, definition kind.Definition) error {
	if definition.StandIn == spec.StandInShared {
		main, err := r.main()
		if err == nil {
			err = main.Want(ctx, definition.ID)
		}
		if err != nil {
			return fmt.Errorf("cannot start it in the main checkout: %w", err)
		}
	}
	if err := r.Forget(definition.ID); err != nil {
		return err
	}
	ports, _ := definition.Launch.(map[string]int)
	return r.follow(definition.ID, record{kind.NewLife(definition), definition.Kind, definition.StandIn, ports}).record.Save()
}

// Forget implements kind.Runner.
func (r *Runner) Forget(id string) error {
	in := r.Get(id)
	if in == nil {
		return nil
	}
	if err := in.record.Remove(); err != nil {
		return err
	}
	r.Delete(id)
	close(in.done)
	return nil
}

// Stop implements kind.Runner. The main checkout's goes on running.
func (r *Runner) Stop(_ context.Context, id string) error { return r.Forget(id) }

// Update implements kind.Runner.
func (*Runner) Update(context.Context, kind.Definition) error { return nil }

// Obstacle implements kind.Runner.
func (*Runner) Obstacle(kind.Definition) error { return nil }

// Members implements kind.Runner.
func (*Runner) Members(string, *probes.Table) []probes.Process { return nil }

// Close implements kind.Runner.
func (*Runner) Close() {}
