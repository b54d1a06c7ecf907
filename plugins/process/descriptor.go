// Package process is the kind of resource that is a command: a server to keep
// running, a job to run once, or something run elsewhere that is only waited for.
package process

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// host is localhost and not an address, because a dev server may bind only ::1.
const host = "localhost"

// Kind describes the entries of `processes`.
type Kind struct{}

// Section implements kind.Descriptor.
func (Kind) Section() spec.Section { return spec.SectionOf(spec.KindProcess) }

// Minimal implements kind.Descriptor.
func (Kind) Minimal(resource *spec.Resource) string {
	if uses := resource.Process.Uses; slices.Contains(spec.Presets(), uses) {
		return "{uses: " + uses + "}"
	}
	return "{command: ' x'}"
}

// Fields implements kind.Descriptor.
func (Kind) Fields(resource *spec.Resource) []kind.Field {
	p := resource.Process
	return append(slices.Concat(kind.EnvironmentFields(p.Environment), kind.ReadyFields(p.Ready), serviceFields(p.Service)),
		kind.Restart("command", kind.Command(p.Command)),
		kind.Restart("repo", kind.Path(p.Repo)),
		kind.Restart("dir", dirInRepo(p)),
		kind.Restart("once", kind.Flag(p.Once)),
		kind.Update("schedule", kind.Text(p.Schedule)),
		kind.Restart("scheduled", kind.Value{Resolve: kind.Flag(p.Schedule != "").Resolve}),
		kind.Restart("inputs", kind.Text(resolve.List(p.Inputs))),
		kind.Restart("tty", kind.Flag(p.TTY)),
		kind.Restart("daemon", kind.Flag(p.Daemon)),
		kind.Update("hostname", kind.Text(resource.Hostname)),
		kind.Update("watch", kind.Text(resolve.List(p.Watch))),
		kind.Update("restart", kind.Text(p.Restart)),
		kind.Update("max_restarts", kind.Text(strconv.Itoa(p.MaxRestarts))),
		kind.Update("stop.command", kind.Command(p.Stop.Command)),
		kind.Update("stop.signal", kind.Text(p.Stop.Signal)),
		kind.Update("stop.grace", kind.Text(p.Stop.Grace.String())),
		kind.Update("stop.target", kind.Text(p.Stop.Target)),
		kind.Update("stop.scope", kind.Text(p.Stop.Scope)),
	)
}

// dirInRepo is relative, so that a repo that moves is one change and not two.
func dirInRepo(p *spec.Process) kind.Value {
	return kind.Value{Written: kind.WrittenPath(p.Dir), Resolve: func(scope *resolve.Scope) (resolve.Value, error) {
		repo, dir, err := folders(scope, p)
		if err != nil {
			return resolve.Value{}, err
		}
		inside, err := filepath.Rel(repo, dir)
		if err != nil || !filepath.IsLocal(inside) {
			return resolve.Value{}, fmt.Errorf("its dir %s is outside its repo %s; set repo to a folder that holds it", dir, repo)
		}
		return resolve.Value{Text: inside}, nil
	}}
}

func folders(scope *resolve.Scope, p *spec.Process) (repo, dir string, err error) {
	if repo, err = scope.Path(p.Repo); err != nil {
		return "", "", err
	}
	dir, err = scope.Path(p.Repo, p.Dir)
	return repo, dir, err
}

// Traits implements kind.Descriptor.
func (Kind) Traits(resource *spec.Resource) kind.Traits {
	p := resource.Process
	if p == nil {
		return kind.Traits{}
	}
	return kind.Traits{HasContents: p.Data, Job: p.Once, Schedule: p.Schedule, HasInputs: len(p.Inputs) > 0, External: p.Command.IsZero(), WatchesFiles: len(p.Watch) > 0}
}

// Outline implements kind.Descriptor.
func (Kind) Outline(resource *spec.Resource) kind.Outline {
	p := resource.Process
	if p == nil {
		return kind.Outline{}
	}
	outline := kind.Outline{Command: p.Command, Repo: p.Repo, Dir: p.Dir, Environment: p.Environment}
	if p.Uses != "" {
		outline.Summary = "uses: " + p.Uses
	}
	return outline
}

// Endpoints implements kind.Descriptor.
func (k Kind) Endpoints(resource *spec.Resource) []kind.Endpoint {
	traits, service := k.Traits(resource), api.Value(resource.Process).Service
	endpoint := endpointOf(service)
	endpoint.Page = endpoint.IsHTTP() && !traits.Job
	if traits.External && service.Scheme == "" {
		// What is run elsewhere is as likely to be a database.
		endpoint.Scheme = ""
	}
	var endpoints []kind.Endpoint
	for _, name := range kind.PortNames(resource) {
		endpoint.Port = name
		endpoints = append(endpoints, endpoint)
	}
	return endpoints
}

// Isolate implements kind.Descriptor. What is run elsewhere stays where it is.
func (k Kind) Isolate(resource *spec.Resource) {
	resource.Process.Watch = nil
	if !k.Traits(resource).External {
		kind.LeasePorts(resource)
	}
}
