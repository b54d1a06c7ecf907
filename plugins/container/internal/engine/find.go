//go:build unix

package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// Variable names the engine to use, in place of the first that answers.
const Variable = "PADDOCK_CONTAINER_ENGINE"

var (
	// pinning variables say which engine is meant, and stay as they were when it was found.
	pinning = lazy.Regexp(`^(DOCKER_|CONTAINERS?_|PODMAN_|STORAGE_|XDG_(DATA|CONFIG)_HOME=|HOME=)`)
	// passed variables are the others that the engine's command gets.
	passed = lazy.Regexp(`^(PATH=|USER=|TMPDIR=|TERM=|XDG_|DBUS_|SSH_AUTH_SOCK=|SSL_CERT_|BUILD(KIT|AH|X)_|REGISTRY_AUTH_FILE=|PADDOCK_DATA_DIR=|(?i:(https?|no|all)_proxy=))`)
)

// Find returns the engine that the caller names, or else the first that answers.
func Find(ctx context.Context, caller map[string]string) (Engine, error) {
	programs := []string{"docker", "podman"}
	if named := caller[Variable]; named != "" {
		programs = []string{named}
	}
	var first error
	for _, program := range programs {
		e := Engine{Program: program, IsPodman: strings.Contains(filepath.Base(program), "podman"), Env: selected(caller, pinning().MatchString)}.For(caller)
		if _, err := e.Command().Program(); err != nil {
			continue
		}
		err := e.examine(ctx)
		if _, isSilent := errors.AsType[SilentError](err); !isSilent {
			return e, err
		}
		first = cmp.Or(first, err)
	}
	if first == nil && len(programs) == 1 {
		first = fmt.Errorf("%s names %s, which is not installed; install it, or unset that variable", Variable, programs[0])
	}
	return Engine{}, cmp.Or(first, errors.New("a container needs docker or podman, and neither is installed; install one"))
}

// For returns the same engine, run with a later caller's PATH, proxies and the like.
func (e Engine) For(caller map[string]string) Engine {
	fresh := selected(caller, func(entry string) bool { return passed().MatchString(entry) && !pinning().MatchString(entry) })
	e.Env = append(slices.DeleteFunc(slices.Clone(e.Env), func(entry string) bool { return !pinning().MatchString(entry) }), fresh...)
	return e
}

func selected(variables map[string]string, matches func(entry string) bool) (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if entry := name + "=" + variables[name]; matches(entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (e Engine) variable(name string) string {
	for _, entry := range e.Env {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// pin sets one variable, and drops another that would overrule it.
func (e *Engine) pin(name, value, rival string) {
	e.Env = append(slices.DeleteFunc(e.Env, func(entry string) bool {
		return strings.HasPrefix(entry, name+"=") || strings.HasPrefix(entry, rival+"=")
	}), name+"="+value)
}

// examine fixes the endpoint, which must be on this machine, before anything is sent there.
func (e *Engine) examine(ctx context.Context) error {
	if !e.IsPodman {
		version, _ := e.output(ctx, "--version")
		e.IsPodman = strings.Contains(version, "podman")
	}
	if e.IsPodman {
		return e.examinePodman(ctx)
	}
	endpoint, err := e.output(ctx, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}")
	if err != nil {
		return SilentError{*e, err}
	} else if err := e.refuseRemote(endpoint); err != nil {
		return err
	}
	e.pin("DOCKER_HOST", endpoint, "DOCKER_CONTEXT")
	// `info` has succeeded with no server in some versions, and `version` has not.
	server, err := e.output(ctx, "version", "--format", "{{.Server.Platform.Name}}")
	if err != nil {
		return SilentError{*e, err}
	}
	e.HostWay = ByName
	if runtime.GOOS == "linux" && !strings.Contains(server, "Docker Desktop") {
		e.HostWay = ByRelay
		if options, _ := e.output(ctx, "info", "--format", "{{.SecurityOptions}}"); strings.Contains(options, "name=rootless") {
			e.HostWay = NoWay
		}
	}
	return nil
}

func (e *Engine) examinePodman(ctx context.Context) error {
	endpoint, named := e.variable("CONTAINER_HOST"), e.variable("CONTAINER_CONNECTION")
	if named != "" || endpoint == "" && (runtime.GOOS != "linux" || strings.HasSuffix(e.Program, "-remote")) {
		var connections []struct {
			Name, URI string
			Default   bool
		}
		text, err := e.output(ctx, "system", "connection", "list", "--format", "json")
		if err = cmp.Or(err, json.Unmarshal([]byte(text), &connections)); err != nil {
			return SilentError{*e, err}
		}
		for _, connection := range connections {
			if connection.Name == named || named == "" && connection.Default {
				endpoint = connection.URI
				e.pin("CONTAINER_CONNECTION", connection.Name, "CONTAINER_HOST")
			}
		}
	}
	switch {
	case runtime.GOOS != "linux" || strings.HasPrefix(endpoint, "ssh:"):
		e.HostWay = ByName
	case os.Geteuid() == 0:
		e.HostWay = ByRelay
	default:
		e.HostWay = NoWay
	}
	return e.refuseRemote(endpoint)
}

func (e Engine) refuseRemote(endpoint string) error {
	address, err := url.Parse(endpoint)
	if err == nil {
		ip, _ := netip.ParseAddr(address.Hostname())
		if endpoint == "" || address.Scheme == "unix" || address.Hostname() == "localhost" || ip.IsLoopback() {
			return nil
		}
		endpoint = address.Redacted()
	}
	return fmt.Errorf("%s is set to use %s, and its ports and folders would be that machine's; switch it to an engine on this one", e.Name(), endpoint)
}
