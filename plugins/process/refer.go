//go:build unix

package process

import (
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// Refer implements kind.Runner.
func (*runner) Refer(scope *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error) {
	switch reference.Field {
	case "host":
		return resolve.Value{Text: host}, nil
	case "dir":
		dir, err := scope.Path(resource.Process.Repo, resource.Process.Dir)
		return resolve.Value{Text: dir}, err
	case "url":
		port, err := scope.PortValue(resource, "")
		return resolve.Value{Text: localURL(port.Text)}, err
	default:
		return scope.PortValue(resource, reference.Name)
	}
}

// Environment implements kind.Runner.
func (*runner) Environment(scope *resolve.Scope, resource *spec.Resource) (resolve.Environment, string, error) {
	ports, err := scope.Ports(resource)
	if err != nil {
		return resolve.Environment{}, "", err
	}
	dir, err := scope.Path(resource.Process.Repo, resource.Process.Dir)
	if err != nil {
		return resolve.Environment{}, "", err
	}
	environment, err := scope.EnvironmentFor(resource.Needs, resource.Process.Environment, ports)
	return environment, dir, err
}
