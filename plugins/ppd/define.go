//go:build unix

package ppd

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/internal/ppd/fakeagent"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/install"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/spec"
)

// A launch is a dev daemon with every reference resolved.
type launch struct {
	Project   string        `json:"project"`
	Env       verbatim.Map  `json:"env"`
	Masks     verbatim.List `json:"masks,omitempty"`
	Home      string        `json:"home"`
	Port      int           `json:"port"`
	Workspace string        `json:"workspace,omitempty"`
	Plugins   []string      `json:"plugins,omitempty"`
	FakeAgent bool          `json:"fake_agent,omitempty"`
	KeepHome  bool          `json:"keep_home,omitempty"`
}

func (l launch) store() daemon.Store { return daemon.Store{Env: guard.Env(l.Env)} }

// Define implements kind.Runner.
func (r *runner) Define(scope *resolve.Scope, resource *spec.Resource) (kind.Definition, error) {
	ports, err := scope.Ports(resource)
	if err != nil {
		return kind.Definition{}, err
	}
	// It is the caller's alone, as under `ppd daemon up`.
	environment, err := scope.Environment(spec.Environment{}, nil)
	if err != nil {
		return kind.Definition{}, err
	}
	d := resource.DevDaemon
	l := launch{
		Project: scope.Location.Path, Env: environment.All, Masks: verbatim.ListOf(environment.Masks),
		Home: r.home(scope, resource.ID), Port: ports[""], FakeAgent: d.FakeAgent, KeepHome: d.KeepHome,
	}
	fields, err := kind.ResolveFields(Kind{}, scope, resource)
	var failed failures.List
	failed.Add(guard.Port(l.Port), guard.Env(l.Env).Home(l.Home), err)
	path := func(template spec.Template) string {
		path, err := scope.Path(template)
		failed.Add(err)
		return path
	}
	if d.Workspace != "" {
		l.Workspace = path(d.Workspace)
	}
	for _, plugin := range d.Plugins {
		l.Plugins = append(l.Plugins, path(plugin))
	}
	return kind.Definition{Resource: resource, Fields: fields.List(), Binds: ports, Launch: l}, failed.Err()
}

// home is the same for each start, since those that need a daemon outlast its restart.
// The project's secret key keeps other users from guessing it.
func (r *runner) home(scope *resolve.Scope, id string) string {
	if in := r.Get(id); in != nil {
		return in.record.Get().Launch.Home
	}
	return guard.Env(scope.Caller).NewHome(id, scope.Derive("dev daemon", id)[:12])
}

// Obstacle implements kind.Runner.
func (*runner) Obstacle(definition kind.Definition) error {
	l := definition.Launch.(launch)
	_, programErr := paseo.Find(guard.Env(l.Env), "")
	_, sourcesErr := l.sources()
	return failures.Join(programErr, l.checkWorkspace(), sourcesErr)
}

func (l launch) checkWorkspace() error {
	if info, err := os.Stat(l.Workspace); l.Workspace != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("its workspace %s is not a folder; create it, or correct `workspace`", l.Workspace)
	}
	return nil
}

// sources returns the plugins that it is to have.
func (l launch) sources() (sources []install.Source, err error) {
	if l.FakeAgent {
		sources = append(sources, install.Source{ID: fakeagent.ID, Dir: fakeagent.Dir(l.Home)})
	}
	var failed failures.List
	for _, dir := range l.Plugins {
		source, err := install.FromDir(dir)
		if err != nil {
			failed.Add(err)
		} else if i := slices.IndexFunc(sources, func(other install.Source) bool { return other.ID == source.ID }); i >= 0 {
			failed.Add(fmt.Errorf("the plugins in %s and %s both have the id %q; change one", sources[i].Dir, dir, source.ID))
		} else {
			sources = append(sources, source)
		}
	}
	return sources, failed.Err()
}

// Refer implements kind.Runner.
func (*runner) Refer(scope *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error) {
	switch reference.Field {
	case "host":
		return resolve.Value{Text: host}, nil
	case "dir":
		dir, err := scope.Path(resource.DevDaemon.Workspace)
		return resolve.Value{Text: dir}, err
	case "url":
		ports, err := scope.Ports(resource)
		return resolve.Value{Text: guard.URL(ports[""])}, err
	default:
		return scope.PortValue(resource, "")
	}
}

// Environment implements kind.Runner: that of a process which needs the daemon, in its workspace.
func (r *runner) Environment(scope *resolve.Scope, resource *spec.Resource) (resolve.Environment, string, error) {
	environment, err := scope.From("").Environment(scope.Project.Environment, nil)
	if err != nil {
		return environment, "", err
	}
	r.Confine(scope, resource, scope.Project.Environment, &environment)
	dir, err := scope.Path(resource.DevDaemon.Workspace)
	return environment, dir, err
}

// Confine implements kind.Confining. Of Paseo's variables, only those that `env` spells out stay.
func (r *runner) Confine(scope *resolve.Scope, resource *spec.Resource, declared spec.Environment, e *resolve.Environment) {
	isInherited := func(name string) bool {
		return guard.IsPaseos(name) && !slices.ContainsFunc(declared.Variables, func(v spec.Variable) bool { return v.Name == name })
	}
	for _, name := range slices.Sorted(maps.Keys(e.All)) {
		if isInherited(name) {
			delete(e.All, name)
			delete(e.Declared, name)
			e.Withheld = append(e.Withheld, name)
		}
	}
	for name, text := range map[string]string{
		guard.HomeVariable: r.home(scope, resource.ID), daemon.NameVariable: daemon.DeclaredName(r.host.Project, resource.ID),
	} {
		e.All[name], e.Declared[name] = text, resolve.Value{Text: text}
	}
	e.Withheld = slices.DeleteFunc(e.Withheld, func(name string) bool { return name == guard.HomeVariable })
}
