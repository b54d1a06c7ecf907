//go:build unix

// Package kind is the meeting point of the supervisor and the packages that
// each run one kind of resource.
package kind

import (
	"context"
	"sync/atomic"

	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/watch"
	"github.com/paddock-run/paddock/spec"
)

// A Host is what the supervisor lends to a kind, for one project.
type Host struct {
	// Project is the project's id, and Dir the real path of its stored state.
	Project, Dir string
	Settings     settings.Settings
	// ReadOnly means that there is no supervisor: the kind looks once, and
	// starts, writes and watches nothing.
	ReadOnly bool
	// Evicted turns true when the data directory has been deleted. Its paths may
	// be another supervisor's by then, so nothing there is written or removed.
	Evicted *atomic.Bool
	Logs    *logs.Store
	Watcher *watch.Watcher

	// Wake says that an observation has changed.
	Wake func()
	// Notify tells those who follow the project something about a resource.
	Notify func(id, text string)
	// Restart asks for a fresh start of a resource, if it is wanted.
	Restart func(id, why string)
}

// A Definition is a resource with every reference resolved.
type Definition struct {
	*spec.Resource
	Fields     []reconcile.Field
	Generation uint64
	// Binds holds the ports that it will listen on, which must be free for it to start.
	Binds map[string]int
	// Launch is the kind's own.
	Launch any
}

// A Kind runs the resources of one kind in one project.
type Kind interface {
	// Define resolves a resource and touches nothing. An error blocks it.
	Define(scope *resolve.Scope, resource *spec.Resource) (Definition, error)
	// Obstacle returns what would make Start fail, as far as looking can tell.
	Obstacle(definition Definition) error
	// Refer answers a reference to one of its resources.
	Refer(scope *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error)

	// Environment returns the variables and the folder that `env` and `exec` give for a resource.
	Environment(scope *resolve.Scope, resource *spec.Resource) (environment resolve.Environment, dir string, err error)

	// Observe adds every resource of which there is a trace. It must be quick.
	Observe(into map[string]reconcile.Observed)
	// Members returns the live processes of a resource, its main one first.
	Members(id string, table *probes.Table) []probes.Process

	// Start, Update, Stop and Forget are as in reconcile.Driver.
	Start(ctx context.Context, definition Definition) error
	Update(ctx context.Context, definition Definition) error
	Stop(ctx context.Context, id string) error
	Forget(id string) error
	// Close lets go of what runs, for the next supervisor to adopt.
	Close()
}

// An Opener finds what a project has left of one kind, and takes it over.
type Opener func(host Host) (Kind, error)

// A Drifting kind has contents, which can change behind paddock's back.
type Drifting interface {
	// Drift returns where a running resource differs from its definition. Update mends that.
	Drift(ctx context.Context, definition Definition) []reconcile.FieldChange
}

// A Confining kind narrows the environment of each process and step that needs one of its resources.
type Confining interface {
	// Confine changes e, which was built from declared.
	Confine(scope *resolve.Scope, resource *spec.Resource, declared spec.Environment, e *resolve.Environment)
}

// A Stateful kind keeps data, and can run without being wanted.
type Stateful interface {
	// Glance looks at a resource that is not wanted, and may run all the same.
	Glance(scope *resolve.Scope, resource *spec.Resource) reconcile.Observed
	// Epoch changes when the contents are made anew.
	Epoch(id string) string
}
