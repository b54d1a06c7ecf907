package spec

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// KindContainer is the Resource.Kind of an entry of `containers`.
const KindContainer = "container"

var containerKind = &kind{
	Section: Section{
		Key:        "containers",
		Kind:       KindContainer,
		References: map[string]Safety{"port": ShellSafe, "ports": ShellSafe, "host": ShellSafe, "url": ShellSafe, "public_url": ShellSafe},
	},
	build:           buildContainer,
	templates:       templatesInContainer,
	checkProject:    hintAtSharedVolumes,
	setsNoVariables: true,
}

// A Container is run by the user's docker or podman. It has either Image or Build.
type Container struct {
	Image   Template `json:"image,omitempty"`
	Build   *Build   `json:"build,omitempty"`
	Command Command  `json:"command,omitzero"`
	// Entrypoint is nil for the image's own, and zero for none.
	Entrypoint  *Command    `json:"entrypoint,omitempty"`
	Environment Environment `json:"environment,omitzero"`
	// InnerPorts holds the port inside the container, by the name of each of Resource.Ports.
	InnerPorts map[string]int `json:"inner_ports,omitempty"`
	// Scheme is that of its URL. An empty one means http.
	Scheme      string     `json:"scheme,omitempty"`
	Volumes     []Volume   `json:"volumes,omitempty"`
	User        Template   `json:"user,omitempty"`
	Workdir     Template   `json:"workdir,omitempty"`
	EngineArgs  []Template `json:"engine_args,omitempty"`
	Once        bool       `json:"once,omitempty"`
	TTY         bool       `json:"tty,omitempty"`
	Ready       Ready      `json:"ready"`
	Restart     string     `json:"restart"`
	MaxRestarts int        `json:"max_restarts"`
	// StopSignal is empty for the image's own.
	StopSignal string        `json:"stop_signal,omitempty"`
	StopGrace  time.Duration `json:"stop_grace"`
}

// A Build makes an image from a folder.
type Build struct {
	Context Template `json:"context"`
	// Dockerfile is relative to Context.
	Dockerfile Template   `json:"dockerfile,omitempty"`
	Target     Template   `json:"target,omitempty"`
	Args       []Variable `json:"args,omitempty"`
}

// A Volume is mounted in a container. It is the checkout's own if it has a Name, and else the folder or file at Path.
type Volume struct {
	Name     string   `json:"name,omitempty"`
	Path     Template `json:"path,omitempty"`
	Target   string   `json:"target"`
	ReadOnly bool     `json:"read_only,omitempty"`
}

// NamedVolumes returns those that are the checkout's own. A nil container has none.
func (c *Container) NamedVolumes() []Volume {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Volumes), func(volume Volume) bool { return volume.Name == "" })
}

func templatesInContainer(r *Resource) []Template {
	c := r.Container
	if c == nil {
		return nil
	}
	templates := slices.Concat([]Template{c.Image, c.User, c.Workdir}, c.EngineArgs, c.Command.templates(), c.Environment.templates(), c.Ready.templates())
	if c.Entrypoint != nil {
		templates = append(templates, c.Entrypoint.templates()...)
	}
	if c.Build != nil {
		templates = append(templates, c.Build.Context, c.Build.Dockerfile, c.Build.Target)
		templates = append(templates, Environment{Variables: c.Build.Args}.templates()...)
	}
	for _, volume := range c.Volumes {
		templates = append(templates, volume.Path)
	}
	return templates
}

func buildContainer(b *builder, d *declaration, s scope, r *Resource) {
	node := d.Value
	if node.Get("inherit").String() == "false" {
		s.environment = Environment{}
	}
	// Inside, localhost is the container itself.
	defer func(outside int) { b.localAddresses = b.localAddresses[:outside] }(len(b.localAddresses))
	// Folders of this machine mean nothing inside.
	s.environment.Path = nil
	c := &Container{
		Image:       b.template(node.Get("image"), s),
		Build:       b.imageBuild(node.Get("build"), s),
		Command:     b.command(node.Get("command"), s),
		Environment: b.environment(node, s),
		Volumes:     b.volumes(node.Get("volumes"), s),
		User:        b.template(node.Get("user"), s),
		Workdir:     b.template(node.Get("workdir"), s),
		Once:        node.Get("once").Bool(),
		TTY:         node.Get("tty").Bool(),
		Ready:       b.ready(d, s),
		Restart:     node.Get("restart").String(),
		MaxRestarts: node.Get("max_restarts").Int(),
		StopGrace:   b.duration(node.Get("stop").Get("grace")),
	}
	if entrypoint := node.Get("entrypoint"); entrypoint != nil {
		c.Entrypoint = new(b.command(entrypoint, s))
	}
	if signal := node.Get("stop").Get("signal").String(); signal != "" {
		c.StopSignal = "SIG" + strings.TrimPrefix(signal, "SIG")
	}
	if scheme := node.Get("scheme").String(); scheme != "http" {
		c.Scheme = scheme
	}
	for _, item := range node.Get("engine_args").Elements() {
		c.EngineArgs = append(c.EngineArgs, b.templateFor(asArgument, item, s))
	}
	c.InnerPorts = b.innerPorts(node, r.Ports)
	b.checkContainer(d, c)
	r.Container, r.Hostname = c, b.hostname(d)
}

func (b *builder) checkContainer(d *declaration, c *Container) {
	node := d.Value
	switch image, build := node.Entry("image"), node.Entry("build"); {
	case image.Value != nil && build.Value != nil:
		b.Errorf(build.KeyAt, `%q has both "image" and "build"; keep one`, d.id)
	case image.Value == nil && build.Value == nil && node.Is(yamltree.Map):
		b.Errorf(d.KeyAt, `%q needs an "image" to run, or a folder to "build"`, d.id)
	}
	b.checkJobRestart(node)
	if probes := probesOf(node.Get("ready")); c.Once && len(probes) > 0 {
		b.Errorf(probes[0].KeyAt, `%q is a job, and is done when it ends; remove "ready" or "once"`, d.id)
	}
}

func (b *builder) innerPorts(container *yamltree.Node, ports []Port) (inner map[string]int) {
	for _, port := range ports {
		node := container.Get("port")
		if port.Name != "" {
			node = container.Get("ports").Get(port.Name)
		}
		if node.Get("host") != nil && node.Get("prefer") != nil {
			b.Errorf(node.Entry("prefer").KeyAt, `"host" fixes the port and "prefer" leases it; keep one`)
		}
		if inner == nil {
			inner = map[string]int{}
		}
		inner[port.Name] = node.Get("container").Int()
	}
	return inner
}

func (b *builder) imageBuild(node *yamltree.Node, s scope) *Build {
	if node == nil {
		return nil
	} else if !node.Is(yamltree.Map) {
		return &Build{Context: b.template(node, s)}
	}
	build := &Build{Context: b.template(node.Get("context"), s), Dockerfile: b.template(node.Get("dockerfile"), s), Target: b.template(node.Get("target"), s)}
	for _, arg := range sortedByKey(node.Get("args")) {
		build.Args = append(build.Args, Variable{Name: arg.Key, Value: b.template(arg.Value, s)})
	}
	return build
}

func (b *builder) volumes(node *yamltree.Node, s scope) (volumes []Volume) {
	sourceOf := map[string]string{}
	for _, entry := range sortedByKey(node) {
		var volume Volume
		switch source := entry.Key; {
		case strings.IndexAny(source, "./~") == 0 || strings.HasPrefix(source, referenceOpen):
			volume.Path = b.template(&yamltree.Node{Kind: yamltree.Scalar, Position: entry.KeyAt, Text: source}, s)
		case source == "" || strings.Trim(source, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "":
			b.Errorf(entry.KeyAt, "a volume's name has lower-case letters, digits, _ and -; for a folder, write ./%s", source)
		default:
			volume.Name = source
		}
		targets := entry.Value.Elements()
		if entry.Value.Is(yamltree.Scalar) {
			targets = []*yamltree.Node{entry.Value}
		}
		for _, target := range targets {
			volume.Target, volume.ReadOnly = strings.CutSuffix(target.String(), ":ro")
			volume.Target = path.Clean(volume.Target)
			switch other, taken := sourceOf[volume.Target]; {
			case !target.Is(yamltree.Scalar):
			case !path.IsAbs(volume.Target) || volume.Target == "/" || strings.Contains(volume.Target, ":"):
				b.Errorf(target.Position, "a volume goes at an absolute path inside the container, such as /data or /data:ro, not %q", target.Text)
			case taken:
				b.Errorf(target.Position, "both %q and %q would be mounted at %s; move one", other, entry.Key, volume.Target)
			}
			sourceOf[volume.Target], volumes = entry.Key, append(volumes, volume)
		}
	}
	return volumes
}

// hintAtSharedVolumes is for two servers that were each given a volume named "data".
func hintAtSharedVolumes(b *builder, project *Project) {
	first := map[string]*Resource{}
	for _, r := range project.Resources {
		for _, volume := range r.Container.NamedVolumes() {
			if other := first[volume.Name]; other == nil {
				first[volume.Name] = r
			} else if other.Container.Image != r.Container.Image && !volume.ReadOnly {
				at := b.names.byID[r.ID].Value.Get("volumes").Entry(volume.Name).KeyAt
				b.Hintf(at, "%q and %q both write to the one volume %q; if each is to have its own, rename one", other.ID, r.ID, volume.Name)
			}
		}
	}
}
