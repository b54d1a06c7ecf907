//go:build unix

package container

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/plugins/container/internal/engine"
	"github.com/paddock-run/paddock/spec"
)

// Refer implements kind.Runner. It answers for what runs outside containers.
func (*runner) Refer(scope *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error) {
	if reference.Field == "public_url" {
		return resolve.Value{Text: scope.PublicURL(resource)}, nil
	}
	return address(resource, reference, host, func() (resolve.Value, error) { return scope.PortValue(resource, reference.Name) })
}

func address(resource *spec.Resource, reference spec.Reference, host string, port func() (resolve.Value, error)) (resolve.Value, error) {
	if reference.Field == "host" {
		return resolve.Value{Text: host}, nil
	}
	value, err := port()
	if reference.Field == "url" {
		number, _ := strconv.Atoi(value.Text)
		value.Text = kind.Endpoint{Scheme: Kind{}.Endpoints(resource)[0].Scheme, Host: host}.URL(number)
	}
	return value, err
}

// inside returns a scope whose addresses work from inside a container. It adds to relays the ports that need one.
func (r *runner) inside(outside *resolve.Scope, relays *[]int) *resolve.Scope {
	scope := outside.Aside()
	scope.Refer = func(_ *resolve.Scope, resource *spec.Resource, reference spec.Reference) (resolve.Value, error) {
		switch {
		case !slices.Contains([]string{"host", "port", "ports", "url"}, reference.Field):
			return outside.LookUp(reference)
		case resource.Container != nil && resource.StandIn != spec.StandInShared:
			return address(resource, reference, resource.ID, func() (resolve.Value, error) {
				return resolve.Value{Text: strconv.Itoa(resource.Container.InnerPorts[reference.Name])}, nil
			})
		}
		value, err := outside.LookUp(reference)
		if err != nil {
			return value, err
		}
		value.Text, err = r.fromInside(outside, reference, value.Text, relays)
		return value, err
	}
	return scope
}

// fromInside turns a host, port or URL of this machine into one that a container can reach.
func (r *runner) fromInside(outside *resolve.Scope, reference spec.Reference, text string, relays *[]int) (string, error) {
	e, err := r.findEngine(context.Background(), outside.Caller)
	if err != nil {
		return "", err
	} else if e.HostWay == engine.NoWay {
		const remedy = "make that a container too or, if the reference is inherited, write `inherit: false`"
		return "", fmt.Errorf("it refers to %s, which a container of rootless %s cannot reach; %s", reference.Resource, e.Name(), remedy)
	}
	reachable := func(port string) string {
		number, _ := strconv.Atoi(port)
		if e.HostWay != engine.ByRelay {
			return port
		}
		if !slices.Contains(*relays, number) {
			*relays = append(*relays, number)
		}
		return strconv.Itoa(relayPort(number))
	}
	switch reference.Field {
	case "host":
		return engine.HostName, nil
	case "url":
		parsed, err := url.Parse(text)
		if err != nil || parsed.Port() == "" {
			return "", fmt.Errorf("%s has no port that a container could reach", reference)
		}
		parsed.Host = engine.HostName + ":" + reachable(parsed.Port())
		return parsed.String(), nil
	}
	return reachable(text), nil
}
