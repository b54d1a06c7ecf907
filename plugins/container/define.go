//go:build unix

package container

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/plugins/container/internal/engine"
	"github.com/paddock-run/paddock/plugins/process"
	"github.com/paddock-run/paddock/runtime/watch"
	"github.com/paddock-run/paddock/spec"
)

// A launch is a container with every reference resolved.
type launch struct {
	// run lacks the named volumes, whose names in the engine are known only at the start.
	run    engine.Run
	client process.Client
	// build is nil for an image that is pulled.
	build *engine.Build
	// probe is ready.exec, and usesHealth is true if the image's own check stands in for a probe.
	probe      []string
	usesHealth bool
	// relays lists the ports of this machine that it refers to.
	relays []int
	masks  []string

	caller  map[string]string
	project spec.Location
	// copies is true if a new volume is filled from the main checkout's.
	copies bool
}

// A definer gathers failures and secrets, so that resolving reads as a list.
type definer struct {
	// scope answers references as they hold inside the container.
	scope  *resolve.Scope
	launch launch
	failed failures.List
}

// Define implements kind.Runner.
func (r *runner) Define(outside *resolve.Scope, resource *spec.Resource) (kind.Definition, error) {
	c := resource.Container
	ports, err := outside.Ports(resource)
	if err != nil {
		return kind.Definition{}, err
	}
	d := &definer{launch: launch{caller: outside.Caller, project: outside.Location, copies: outside.Project.CopiesData()}}
	d.scope = r.inside(outside, &d.launch.relays)
	fields, err := kind.ResolveFields(Kind{}, d.scope, resource)
	d.failed.Add(err)
	if e, found := r.recordedEngine(); found && r.silence() != nil {
		_, err := r.look(context.Background(), e, fresh)
		d.failed.Add(err)
	}

	environment, err := declaredEnvironment(d.scope, c)
	d.failed.Add(err)
	fields.Environment(environment, nil)
	l := &d.launch
	l.masks = environment.Masks
	owner := outside.Derive("containers")[:12]
	l.run = engine.Run{
		Name: r.host.Project + "-" + resource.ID, Owner: owner, Resource: resource.ID, Network: r.host.Project + "-" + owner[:6],
		Image: d.text(c.Image), Command: d.command(c.Command), Env: environment.All, Extra: d.command(spec.Command{Args: c.EngineArgs}),
		User: d.text(c.User), Workdir: d.text(c.Workdir), StopSignal: c.StopSignal, TTY: c.TTY,
	}
	if c.Entrypoint != nil {
		l.run.Entrypoint = append([]string{}, d.command(*c.Entrypoint)...)
	}
	for _, port := range resource.Ports {
		l.run.Ports = append(l.run.Ports, engine.Port{Outer: ports[port.Name], Inner: c.InnerPorts[port.Name]})
	}
	for _, volume := range c.Volumes {
		if volume.Name == "" {
			l.run.Mounts = append(l.run.Mounts, engine.Mount{Source: d.path(volume.Path), Target: volume.Target, ReadOnly: volume.ReadOnly})
		}
	}
	if c.Build != nil {
		fields.Restart("build.digest", d.build(resource.ID, c.Build))
	}
	if c.Once {
		fields.Epochs(outside, resource, false)
	}
	d.client(outside, c, ports)
	return kind.Definition{Resource: resource, Fields: fields.List(), Binds: ports, Launch: d.launch}, d.failed.Err()
}

func (d *definer) text(template spec.Template) string {
	value, err := d.scope.Expand(template)
	d.failed.Add(err)
	d.launch.masks = append(d.launch.masks, value.Masks...)
	return value.Text
}

func (d *definer) path(steps ...spec.Template) string {
	path, err := d.scope.Path(steps...)
	d.failed.Add(err)
	return path
}

func (d *definer) command(command spec.Command) []string {
	args, whole, err := d.scope.Command(command)
	d.failed.Add(err)
	d.launch.masks = append(d.launch.masks, whole.Masks...)
	return args
}

// client sets how it is probed: a command runs inside, and every other probe asks from outside.
func (d *definer) client(outside *resolve.Scope, c *spec.Container, ports map[string]int) {
	l, ready := &d.launch, c.Ready
	l.probe = d.command(ready.Exec)
	l.usesHealth = !c.Once && ready.Exec.IsZero() && ready.TCP == "" && ready.HTTP == "" && ready.Log == "" && ready.Reply == nil
	ready.Exec = spec.Command{}
	policy := &spec.Process{Once: c.Once, TTY: c.TTY, Ready: ready, Restart: c.Restart, MaxRestarts: c.MaxRestarts, Service: spec.Service{Host: host}}
	var err error
	l.client, err = process.NewClient(outside, policy, ports)
	d.failed.Add(err)
}

// build names the image after all that goes into it, so that checkouts with the same files share one.
func (d *definer) build(id string, declared *spec.Build) (digest string) {
	build := engine.Build{Context: d.path(declared.Context), Target: d.text(declared.Target), Args: map[string]string{}}
	build.Dockerfile = d.path(declared.Context, cmp.Or(declared.Dockerfile, "Dockerfile"))
	for _, arg := range declared.Args {
		build.Args[arg.Name] = d.text(arg.Value)
		d.launch.masks = append(d.launch.masks, redact.Masks(arg.Name, build.Args[arg.Name])...)
	}
	recipe, err := os.ReadFile(build.Dockerfile)
	if err != nil {
		d.failed.Add(fmt.Errorf("cannot read what to build: %w; correct `build`", err))
		return ""
	}
	files, err := watch.Digest(build.Context, contextPatterns(build.Context))
	d.failed.Add(err)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", recipe, files, build.Target, build.Args))
	digest = fmt.Sprintf("%x", sum[:8])
	d.launch.build, d.launch.run.Image = &build, "localhost/paddock-"+cmp.Or(spec.Label(id), "image")+":"+digest
	return digest
}

// contextPatterns selects the files that .dockerignore lets into a build, and never fewer.
func contextPatterns(context string) []string {
	patterns := []string{"**"}
	text, _ := os.ReadFile(filepath.Join(context, ".dockerignore"))
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "!"):
			// It may bring back what any earlier line left out.
			patterns = patterns[:1]
		case line != "" && line[0] != '#' && !strings.ContainsAny(line, `{}[\`):
			patterns = append(patterns, "!"+strings.TrimPrefix(filepath.Clean(line), "/"))
		}
	}
	return patterns
}

// declaredEnvironment holds what the file declares, and nothing of the caller's.
func declaredEnvironment(scope *resolve.Scope, c *spec.Container) (resolve.Environment, error) {
	whole, err := scope.Environment(c.Environment, nil)
	declared := resolve.Environment{All: map[string]string{}, Declared: map[string]resolve.Value{}}
	for name, value := range whole.Declared {
		if inFile, overridden := whole.Overridden[name]; overridden {
			value.Text = inFile
		}
		value.Masks = append(value.Masks, redact.Masks(name, value.Text)...)
		declared.Set(name, value)
	}
	return declared, err
}

// Environment implements kind.Runner.
func (r *runner) Environment(scope *resolve.Scope, resource *spec.Resource) (resolve.Environment, string, error) {
	environment, err := declaredEnvironment(r.inside(scope, new([]int)), resource.Container)
	return environment, "", err
}
