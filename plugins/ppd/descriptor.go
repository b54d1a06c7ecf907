// Package ppd is the kind of resource that is an isolated Paseo daemon, with its workspace and plugins.
package ppd

import (
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/spec"
)

const host = "127.0.0.1"

// Kind describes the entries of `dev_daemons`.
type Kind struct{}

// Section implements kind.Descriptor.
func (Kind) Section() spec.Section { return spec.SectionOf(spec.KindDevDaemon) }

// Minimal implements kind.Descriptor.
func (Kind) Minimal(*spec.Resource) string { return "{}" }

// Fields implements kind.Descriptor.
func (Kind) Fields(resource *spec.Resource) []kind.Field {
	d := resource.DevDaemon
	return []kind.Field{
		kind.Update("workspace", kind.Path(d.Workspace)),
		kind.Update("plugins", kind.Paths(d.Plugins)),
		kind.Update("fake_agent", kind.Flag(d.FakeAgent)),
		kind.Update("keep_home", kind.Flag(d.KeepHome)),
	}
}

// Traits implements kind.Descriptor.
func (Kind) Traits(*spec.Resource) kind.Traits {
	return kind.Traits{HasContents: true, PortRange: kind.PortRange{Low: guard.FirstPort, High: guard.LastPort}}
}

// Outline implements kind.Descriptor.
func (Kind) Outline(resource *spec.Resource) kind.Outline {
	if resource.DevDaemon == nil {
		return kind.Outline{}
	}
	return kind.Outline{Dir: resource.DevDaemon.Workspace}
}

// Endpoints implements kind.Descriptor.
func (Kind) Endpoints(*spec.Resource) []kind.Endpoint {
	return []kind.Endpoint{{Scheme: "http", Host: host, Page: true}}
}

// Isolate implements kind.Descriptor. Its home is named after the project, so the copy has its own.
func (Kind) Isolate(resource *spec.Resource) {
	resource.DevDaemon.KeepHome = false
	kind.LeasePorts(resource)
}
