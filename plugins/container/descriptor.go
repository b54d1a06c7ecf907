// Package container is the kind of resource that the user's docker or podman runs.
package container

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// host is the only address at which ports are published.
const host = "127.0.0.1"

// Kind describes the entries of `containers`.
type Kind struct{}

// Section implements kind.Descriptor.
func (Kind) Section() spec.Section { return spec.SectionOf(spec.KindContainer) }

// Minimal implements kind.Descriptor.
func (Kind) Minimal(*spec.Resource) string { return "{image: ' x'}" }

// Fields implements kind.Descriptor.
func (Kind) Fields(resource *spec.Resource) []kind.Field {
	c := resource.Container
	fields := slices.Concat(kind.EnvironmentFields(c.Environment), kind.ReadyFields(c.Ready), buildFields(c.Build))
	for _, name := range slices.Sorted(maps.Keys(c.InnerPorts)) {
		fields = append(fields, kind.Restart(kind.PortPath(name)+".container", kind.Text(strconv.Itoa(c.InnerPorts[name]))))
	}
	for _, volume := range c.Volumes {
		source := kind.Path(volume.Path)
		if volume.Name != "" {
			source = kind.Text(volume.Name)
		} else if !strings.ContainsAny(source.Written[:1], "./~$") {
			source.Written = "./" + source.Written
		}
		fields = append(fields, kind.Restart(volumePath(volume), source))
	}
	if c.Entrypoint != nil && c.Entrypoint.IsZero() {
		fields = append(fields, kind.Restart("entrypoint", kind.Text("[]")))
	} else if c.Entrypoint != nil {
		fields = append(fields, kind.Restart("entrypoint", kind.Command(*c.Entrypoint)))
	}
	// An image is a program too, which a review flags.
	image := kind.Template(c.Image)
	image.IsCommand = true
	return append(fields,
		kind.Restart("image", image),
		kind.Restart("command", kind.Command(c.Command)),
		kind.Restart("engine_args", kind.Command(spec.Command{Args: c.EngineArgs})),
		kind.Restart("user", kind.Template(c.User)),
		kind.Restart("workdir", kind.Template(c.Workdir)),
		kind.Restart("once", kind.Flag(c.Once)),
		kind.Restart("tty", kind.Flag(c.TTY)),
		kind.Restart("stop.signal", kind.Text(c.StopSignal)),
		kind.Update("stop.grace", kind.Text(c.StopGrace.String())),
		kind.Update("scheme", kind.Text(c.Scheme)),
		kind.Update("hostname", kind.Text(resource.Hostname)),
		kind.Update("restart", kind.Text(c.Restart)),
		kind.Update("max_restarts", kind.Text(strconv.Itoa(c.MaxRestarts))),
	)
}

// volumePath names a mount by its place inside, which no other has.
func volumePath(volume spec.Volume) string {
	if volume.ReadOnly {
		return "volumes." + volume.Target + ":ro"
	}
	return "volumes." + volume.Target
}

func buildFields(build *spec.Build) []kind.Field {
	if build == nil {
		return nil
	}
	fields := []kind.Field{
		kind.Restart("build.context", kind.Path(build.Context)),
		kind.Restart("build.dockerfile", kind.Template(build.Dockerfile)),
		kind.Restart("build.target", kind.Template(build.Target)),
	}
	for _, arg := range build.Args {
		value := kind.Variable(arg)
		value.Resolve = kind.Template(arg.Value).Resolve
		fields = append(fields, kind.Restart("build.args."+arg.Name, value))
	}
	return fields
}

// Traits implements kind.Descriptor.
func (Kind) Traits(resource *spec.Resource) kind.Traits {
	return kind.Traits{Job: api.Value(resource.Container).Once, HasContents: len(resource.Container.NamedVolumes()) > 0, Forwarded: true}
}

// Outline implements kind.Descriptor.
func (Kind) Outline(resource *spec.Resource) kind.Outline {
	c := resource.Container
	if c == nil {
		return kind.Outline{}
	}
	outline := kind.Outline{Summary: "image: " + string(c.Image), Environment: c.Environment}
	if c.Build != nil {
		outline.Summary = "build: " + string(c.Build.Context)
	}
	return outline
}

// Endpoints implements kind.Descriptor.
func (Kind) Endpoints(resource *spec.Resource) (endpoints []kind.Endpoint) {
	c := api.Value(resource.Container)
	for _, name := range kind.PortNames(resource) {
		endpoint := kind.Endpoint{Port: name, Scheme: cmp.Or(c.Scheme, "http"), Host: host}
		endpoint.Page = endpoint.IsHTTP() && !c.Once
		endpoints = append(endpoints, endpoint)
	}
	return endpoints
}

// Isolate implements kind.Descriptor. A named volume is the throwaway's own, but a mounted folder may hold development data.
func (Kind) Isolate(resource *spec.Resource) {
	for i, port := range resource.Ports {
		resource.Ports[i] = spec.Port{Name: port.Name}
	}
	for i, volume := range resource.Container.Volumes {
		resource.Container.Volumes[i].ReadOnly = volume.ReadOnly || volume.Name == ""
	}
}

// Review implements kind.Reviewer.
func (Kind) Review(before, after *spec.Resource, changes []reconcile.FieldChange) (remarks kind.Remarks) {
	had, has := api.Value(before).Container.NamedVolumes(), api.Value(after).Container.NamedVolumes()
	for _, old := range had {
		if !slices.ContainsFunc(has, func(volume spec.Volume) bool { return volume.Name == old.Name }) {
			remarks.Flags = []string{"removed data"}
			remarks.Consequences = append(remarks.Consequences, fmt.Sprintf("the volume %s is kept, and no longer used by it", old.Name))
		}
	}
	if after == nil {
		if len(had) > 0 {
			remarks.Effect = "stops, and its volumes are kept"
		}
		return remarks
	}
	for _, volume := range after.Container.Volumes {
		isChanged := slices.ContainsFunc(changes, func(change reconcile.FieldChange) bool { return change.Path == volumePath(volume) })
		if path := kind.WrittenPath(volume.Path); isChanged && path != "" && (strings.ContainsAny(path[:1], "/~$") || strings.HasPrefix(path, "..")) {
			remarks.Flags = append(remarks.Flags, "mounts "+path)
		}
	}
	if slices.ContainsFunc(changes, func(change reconcile.FieldChange) bool { return strings.HasPrefix(change.Path, "build.") }) {
		remarks.Consequences = append(remarks.Consequences, "its image is built again")
	}
	return remarks
}

// Meaning implements kind.Reviewer.
func (Kind) Meaning(resource *spec.Resource, reference spec.Reference) string {
	if reference.Field == "public_url" {
		return resource.Hostname
	}
	return ""
}

// Contents implements kind.Reviewer.
func (Kind) Contents(resource *spec.Resource) (noun, text string) {
	var names []string
	for _, volume := range resource.Container.NamedVolumes() {
		noun, names = "volumes", append(names, volume.Name)
	}
	return noun, resolve.List(names)
}
