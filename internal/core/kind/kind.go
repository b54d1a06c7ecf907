// Package kind says what a kind of resource must implement, and holds what the kinds share.
//
// A kind has two halves. Its Descriptor is pure: it answers from the file's text, on
// any OS, and is all that `diff --base` and `check` need. Its Runner touches the
// machine, and there is one for each project.
//
// A Descriptor may also be a Reviewer or a DataKeeper. A Runner may also be Drifting,
// Advising, Confining, Stateful, Shared, Connectable, Attachable, Enterable or a SecretHolder.
package kind

import (
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// A Kind is a Descriptor that can open a Runner.
type Kind interface {
	Descriptor
	opener
}

// A Descriptor says what a kind's resources are, from the file alone.
//
// Traits, Outline and Endpoints may be given a resource that has left the file, of
// which only the id and the kind are known.
type Descriptor interface {
	// Section says where the kind is in the file, and what others may refer to.
	Section() spec.Section
	// Minimal is the least that such an entry can say, in YAML. What it comes to are the defaults.
	Minimal(resource *spec.Resource) string
	// Fields lists the kind's own fields. Both `diff` and `diff --base` go by it.
	Fields(resource *spec.Resource) []Field
	Traits(resource *spec.Resource) Traits
	Outline(resource *spec.Resource) Outline
	Endpoints(resource *spec.Resource) []Endpoint
	// Isolate edits a resource so that it can run beside the real one, and shares
	// no data with it. `check` runs only on such copies.
	Isolate(resource *spec.Resource)
}

// Traits are what the engine asks of a resource, in place of its kind's name.
type Traits struct {
	// Job is true for one that runs to completion.
	Job bool
	// Schedule is set for a job that runs at certain times. See spec.NextRun.
	Schedule string
	// HasInputs is true for a job that runs again only when its inputs change.
	HasInputs bool
	// External is true for something that is run elsewhere, and only waited for.
	External bool
	// WatchesFiles is true if a saved file starts it again.
	WatchesFiles bool
	// OutlivesUp is true for one that other tools stay connected to, and which
	// the end of a foreground `up` or of `serve` therefore leaves running.
	OutlivesUp bool
	// HasContents is true if starting or updating it may change what a job reads.
	HasContents bool
	// LendsVariables is true if a step that needs it gets its environment, as does
	// `paddock env` when it is the only such resource.
	LendsVariables bool
	// Forwarded is true if another program listens on its ports for it.
	Forwarded bool
	// PortRange bounds its leased ports. The zero value is the usual range.
	PortRange PortRange
}

// A PortRange includes both ends.
type PortRange struct{ Low, High int }

// An Outline is what a resource runs and where, as the file has it. Any part may be empty.
type Outline struct {
	Command spec.Command
	// Summary, if set, is shown in place of a command that the file does not spell out.
	Summary string
	// Repo is the checkout that its command runs in.
	Repo spec.Template
	// Dir is its folder, relative to Repo.
	Dir         spec.Template
	Environment spec.Environment
}

// An Endpoint is how one port of a resource is reached.
type Endpoint struct {
	// Port is the port's name, which is empty for the main one.
	Port         string
	Scheme, Host string
	// Page is true if a browser can open it.
	Page bool
}

// A Reviewer has more to tell `diff --base` than its fields and traits do.
type Reviewer interface {
	// Review judges a change. before is nil for a resource that is added, and after for one that is removed.
	Review(before, after *spec.Resource, changes []reconcile.FieldChange) Remarks
	// Meaning returns what a reference's value depends on in the file, besides ports and folders.
	Meaning(resource *spec.Resource, reference spec.Reference) string
	// Contents returns what it calls its data, and text that changes when that will
	// be other data, so that jobs with inputs run again.
	Contents(resource *spec.Resource) (noun, text string)
}

// Remarks are a Reviewer's.
type Remarks struct {
	// Effect, if set, is what the next `up` does, unless that is a restart.
	Effect string
	// Consequences are told after the effect.
	Consequences []string
	// Flags say why the change deserves a reviewer's eye.
	Flags []string
}

// PortNames is for Endpoints. It always has the main port, which one that has left the file may still hold.
func PortNames(resource *spec.Resource) []string {
	names := []string{""}
	for _, port := range resource.Ports {
		if port.Name != "" {
			names = append(names, port.Name)
		}
	}
	return names
}

// LeasePorts is for Isolate: it turns fixed ports into leased ones. A command may have
// its fixed port written in, so that port is still preferred.
func LeasePorts(resource *spec.Resource) {
	for i, port := range resource.Ports {
		resource.Ports[i] = spec.Port{Name: port.Name, Prefer: port.Fixed}
	}
}
