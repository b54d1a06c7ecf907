//go:build unix

package kind

import (
	"context"
	"crypto/rand"
	"strings"
	"sync/atomic"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/runtime/watch"
	"github.com/paddock-run/paddock/spec"
)

type opener interface {
	// Open finds what a project has left of this kind, and takes it over.
	Open(host Host) (Runner, error)
}

// A Host is what the supervisor lends to a runner.
type Host struct {
	// Project is the project's id, and Dir the real path of its stored state.
	Project, Dir string
	Settings     settings.Settings
	// ReadOnly means that there is no supervisor: the runner looks once, and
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
	// Source returns a resource as the main checkout has it, or why there is none.
	Source func(id, kindName string) (Source, error)
	// Guard calls work, and turns its panic into a failure of that resource alone.
	// It is for a runner's own goroutines and callbacks; its methods are guarded already.
	Guard func(id string, work func())
}

// A Definition is a resource with every reference resolved.
type Definition struct {
	*spec.Resource
	Fields     []reconcile.Field
	Generation uint64
	// RunAsked is true if this generation of a job with a schedule is to run, and not only to wait for its time.
	RunAsked bool
	// Inherit is the unit.Inheritance of whoever applied it. It is no field, so it restarts nothing.
	Inherit string
	// Binds holds the ports that it will listen on, which must be free for it to start.
	Binds map[string]int
	// Launch is the runner's own.
	Launch any
}

// A Runner runs the resources of one kind in one project.
type Runner interface {
	// Define resolves a resource and touches nothing. An error blocks it.
	Define(scope *resolve.Scope, resource *spec.Resource) (Definition, error)
	// Obstacle returns what would make Start fail, as far as looking can tell,
	// so that what runs is not stopped for a definition that cannot.
	Obstacle(definition Definition) error
	// Refer answers a reference to one of its resources.
	Refer(scope *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error)
	// Environment returns the variables and the folder that `env` and `exec` give for a resource.
	Environment(scope *resolve.Scope, resource *spec.Resource) (environment resolve.Environment, dir string, err error)

	// IDs lists every resource of which there is a trace.
	IDs() []string
	// Observe reports what the machine last showed of one, with Kind left out. It does no I/O.
	Observe(id string) (got reconcile.Observed, traced bool)
	// Members returns the live processes of a resource, its main one first.
	Members(id string, table *probes.Table) []probes.Process

	// Start, Update, Stop and Forget are as in reconcile.Driver. Start stores its
	// record before it spawns, since the supervisor may die at any instant.
	Start(ctx context.Context, definition Definition) error
	Update(ctx context.Context, definition Definition) error
	Stop(ctx context.Context, id string) error
	Forget(id string) error
	// Close lets go of what runs, for the next supervisor to adopt.
	Close()
}

// A Drifting runner's resources have contents, which can change behind paddock's back.
type Drifting interface {
	// Drift returns where a running resource differs from its definition. Update repairs that.
	Drift(ctx context.Context, definition Definition) []reconcile.FieldChange
}

// An Advising runner has things to tell at `diff` and `up` that are no change.
type Advising interface {
	Advise(definition Definition) []string
}

// A Confirming runner probes at intervals, so what it reports may be some seconds old.
type Confirming interface {
	// Confirm asks for a probe now, and does not wait. The resource is observed as Unconfirmed until the verdict.
	Confirm(id string)
}

// A Confining runner narrows the environment of each process and step that needs one of its resources.
type Confining interface {
	// Confine changes e, which was built from declared.
	Confine(scope *resolve.Scope, resource *spec.Resource, declared spec.Environment, e *resolve.Environment)
}

// A Vouching runner's resources can have a hostname.
type Vouching interface {
	// Vouch returns an error unless the listeners on a port are the resource's own.
	Vouch(id string, port int, listeners []probes.Listener) error
}

// A Shared runner's resources can run without being wanted.
type Shared interface {
	// ObserveUnwanted looks at a resource of which there is no trace, and which may run all the same.
	ObserveUnwanted(scope *resolve.Scope, resource *spec.Resource) reconcile.Observed
}

// A Stateful runner's resources keep data.
type Stateful interface {
	Epoch(id string) Epoch
}

// An Epoch names a resource's present contents.
type Epoch = resolve.Epoch

// NewEpoch returns fresh text for a part of an Epoch.
func NewEpoch() string { return strings.ToLower(rand.Text()[:12]) }

// A Connectable runner's resources are open to the database tools.
type Connectable interface {
	Describe(scope *resolve.Scope, resource *spec.Resource) (api.Cluster, error)
}

// An Attachable runner's resources can have a terminal.
type Attachable interface {
	// Terminal is nil for one that has none.
	Terminal(id string) *unit.Terminal
	// HangsUp reports whether one has a terminal that would close with this supervisor.
	HangsUp(id string) bool
}

// An Enterable runner's resources run apart from this machine's files, so `exec` and a terminal go inside.
type Enterable interface {
	Entrance(id string) api.Entrance
}

// A SecretHolder knows values to hide wherever a running resource's own text is shown.
type SecretHolder interface {
	Secrets(id string) []string
}

// A DataKeeper is a Descriptor whose resources keep data that outlasts `down`. It works
// from the data directory alone, since the project may be gone.
type DataKeeper interface {
	// ListData returns all that is kept, for every project. It leaves out the kind and the sizes.
	ListData(dataDir string) []api.StoredData
	// MeasureData returns what one item takes on disk, and the parts of it that are worth naming.
	MeasureData(dataDir string, data api.StoredData) (bytes int64, parts []api.DataPart)
	// DeleteData refuses data that is in use.
	DeleteData(dataDir string, data api.StoredData) error
}
