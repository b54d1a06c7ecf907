package kind

import (
	"encoding/json"
	"fmt"
	"net"
	"strconv"

	"github.com/paddock-run/paddock/spec"
)

// A Registry holds the kinds that this program knows, by name.
type Registry map[string]Kind

// NewRegistry returns a registry of these kinds.
func NewRegistry(kinds ...Kind) Registry {
	registry := Registry{}
	for _, k := range kinds {
		registry.Add(k)
	}
	return registry
}

// Add makes a kind known, to the file's format too. It is for the start of a program.
func (r Registry) Add(k Kind) {
	spec.Register(k.Section())
	r[k.Section().Kind] = k
}

// Of returns the kind of a resource. A newer paddock may have stored one that this lacks.
func (r Registry) Of(resource *spec.Resource) (Kind, error) {
	if k := r[resource.Kind]; k != nil {
		return k, nil
	}
	return nil, fmt.Errorf("this version of paddock cannot run a resource of the kind %s", resource.Kind)
}

// Traits returns none for nil, and for a kind that is unknown.
func (r Registry) Traits(resource *spec.Resource) Traits {
	if resource == nil || r[resource.Kind] == nil {
		return Traits{}
	}
	return r[resource.Kind].Traits(resource)
}

// Outline is empty for a kind that is unknown.
func (r Registry) Outline(resource *spec.Resource) Outline {
	if r[resource.Kind] == nil {
		return Outline{}
	}
	return r[resource.Kind].Outline(resource)
}

// MainEndpoint returns that of the main port, or the zero value.
func (r Registry) MainEndpoint(resource *spec.Resource) Endpoint {
	if k := r[resource.Kind]; k != nil {
		for _, endpoint := range k.Endpoints(resource) {
			if endpoint.Port == "" {
				return endpoint
			}
		}
	}
	return Endpoint{}
}

// IsHTTP reports whether its URL is one to show as a link.
func (e Endpoint) IsHTTP() bool { return e.Scheme == "http" || e.Scheme == "https" }

// URL returns the endpoint's address, given its port's number.
func (e Endpoint) URL(port int) string {
	return e.Scheme + "://" + net.JoinHostPort(e.Host, strconv.Itoa(port))
}

// Isolate returns a copy of a project that can run beside the real one, and shares no data with it.
func (r Registry) Isolate(original *spec.Project) (*spec.Project, error) {
	encoded, err := json.Marshal(original)
	if err != nil {
		return nil, err
	}
	project := &spec.Project{}
	if err := json.Unmarshal(encoded, project); err != nil {
		return nil, err
	}
	for _, resource := range project.Resources {
		k, err := r.Of(resource)
		if err != nil {
			return nil, err
		}
		k.Isolate(resource)
		resource.StandIn = ""
	}
	if project.Worktrees != nil {
		project.Worktrees = &spec.Worktrees{Data: "empty"}
	}
	return project, nil
}
