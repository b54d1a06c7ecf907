//go:build unix

package process

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/runtime/watch"
	"github.com/paddock-run/paddock/spec"
)

// A launch is a process with every reference resolved. It is stored with the
// unit, so that any supervisor can probe and stop it with no file at hand.
type launch struct {
	// Args is empty for something that is run elsewhere.
	Args  []string      `json:"args,omitempty"`
	Repo  string        `json:"repo,omitempty"`
	Dir   string        `json:"dir,omitempty"`
	Env   verbatim.List `json:"env,omitempty"`
	Masks verbatim.List `json:"masks,omitempty"`
	Job   bool          `json:"job,omitempty"`
	// HasInputs makes a finished job outlast `down`.
	HasInputs bool           `json:"has_inputs,omitempty"`
	TTY       bool           `json:"tty,omitempty"`
	Ports     map[string]int `json:"ports,omitempty"`
	Policy    policy         `json:"policy"`
	Daemon    bool           `json:"daemon,omitempty"`
	// Client is true for the command of a Client.
	Client bool `json:"client,omitempty"`
	// Inherit is the umask, niceness and limits of whoever applied it.
	Inherit string `json:"inherit,omitempty"`
	// CountsOverrides is true if its fields hold the caller's value of a variable that an env
	// file has too. The first release recorded the file's, which stands until the next start.
	CountsOverrides bool `json:"counts_overrides,omitempty"`

	// notes are for Advise.
	notes []string
	// data is nil for a process that has none, and missing is why its program was not found.
	data    *dataPlan
	missing error
	// failure, if set, is why a Client is not to start.
	failure error
}

// A policy is the part of a launch that can change while the process runs.
type policy struct {
	Probe       probe         `json:"probe,omitzero"`
	Interval    time.Duration `json:"interval,omitempty"`
	Timeout     time.Duration `json:"timeout,omitempty"`
	Restart     string        `json:"restart,omitempty"`
	MaxRestarts int           `json:"max_restarts,omitempty"`
	Watch       []string      `json:"watch,omitempty"`
	StopArgs    []string      `json:"stop_args,omitempty"`
	StopSignal  string        `json:"stop_signal,omitempty"`
	StopGrace   time.Duration `json:"stop_grace,omitempty"`
	StopTarget  string        `json:"stop_target,omitempty"`
	SessionOnly bool          `json:"session_only,omitempty"`
}

// A definer gathers failures and secrets, so that resolving reads as a list.
type definer struct {
	scope  *resolve.Scope
	fields *resolve.Fields
	masks  []string
	failed failures.List

	serviceVariables map[string]resolve.Value
}

// Define implements kind.Runner.
func (r *runner) Define(scope *resolve.Scope, resource *spec.Resource) (kind.Definition, error) {
	p := resource.Process
	ports, err := scope.Ports(resource)
	if err != nil {
		return kind.Definition{}, err
	}
	d := &definer{scope: scope}
	d.fields, err = kind.ResolveFields(Kind{}, scope, resource)
	d.failed.Add(err)

	l := launch{Job: p.Once, HasInputs: len(p.Inputs) > 0, TTY: p.TTY, Ports: ports}
	l.Repo, l.Dir, err = folders(scope, p)
	d.failed.Add(err)
	running := r.Get(resource.ID)
	l.CountsOverrides = running == nil || running.record.Get().Launch.CountsOverrides
	d.serviceVariables, err = r.serviceVariables(scope, resource)
	d.failed.Add(err)
	d.environment(resource, &l)
	if p.Data {
		l.data = &dataPlan{record: dataRecord{Project: scope.Location}, setup: d.command(p.Setup), copy: d.command(p.Copy), copies: scope.Project.CopiesData()}
		if p.Login != nil && !p.Login.Renew {
			l.data.record.Password = r.password(scope, resource).Text
		}
	}
	l.Args = d.command(p.Command)
	l.Policy = d.policy(p, ports[""])
	l.Masks = verbatim.ListOf(d.masks)
	l.Daemon = p.Daemon
	if l.HasInputs && d.failed.Err() == nil {
		d.inputs(resource, l.Repo)
	}
	if l.Job || l.HasInputs {
		d.fields.Epochs(scope, resource, l.HasInputs)
	}

	definition := kind.Definition{Resource: resource, Fields: d.fields.List(), Launch: l}
	if len(l.Args) > 0 {
		definition.Binds = ports
	}
	return definition, d.failed.Err()
}

func (d *definer) text(template spec.Template) string {
	value, err := d.scope.Expand(template)
	d.failed.Add(err)
	d.masks = append(d.masks, value.Masks...)
	return value.Text
}

func (d *definer) command(command spec.Command) []string {
	args, whole, err := d.scope.Command(command)
	d.failed.Add(err)
	d.masks = append(d.masks, whole.Masks...)
	return args
}

func (d *definer) environment(resource *spec.Resource, l *launch) {
	environment, err := d.scope.EnvironmentFor(resource.Needs, resource.Process.Environment, l.Ports)
	if err != nil {
		d.failed.Add(err)
		return
	}
	l.notes = environment.Hints
	var overridden []string
	for name, inFile := range environment.Overridden {
		if _, kept := environment.Declared[name]; !kept {
			continue
		}
		overridden = append(overridden, name)
		if !l.CountsOverrides {
			environment.Declared[name] = resolve.Value{Text: inFile, Private: true}
		}
	}
	if len(overridden) > 0 {
		l.notes = append(l.notes, "the shell sets "+someOf(overridden)+", which overrides the env file; unset that to use the file's value")
	}
	d.fields.Environment(environment, l.Ports)
	for name, value := range d.serviceVariables {
		environment.Set(name, value)
	}
	l.missing = findProgram(resource.Process.Find, environment.All)
	d.masks = append(d.masks, environment.Masks...)
	if _, declared := environment.Declared["PWD"]; !declared {
		environment.All["PWD"] = l.Dir
	}
	l.Env = verbatim.ListOf(environment.List())
}

func (d *definer) policy(p *spec.Process, port int) policy {
	return policy{
		Probe: d.probe(p, port), Interval: p.Ready.Interval, Timeout: p.Ready.Timeout,
		Restart: p.Restart, MaxRestarts: p.MaxRestarts, Watch: p.Watch,
		StopArgs: d.command(p.Stop.Command), StopSignal: p.Stop.Signal, StopGrace: p.Stop.Grace, StopTarget: p.Stop.Target,
		SessionOnly: p.Stop.Scope == spec.ScopeSession,
	}
}

func (d *definer) probe(p *spec.Process, port int) probe {
	chosen := probe{TCP: d.text(p.Ready.TCP), HTTP: d.text(p.Ready.HTTP), Log: p.Ready.Log, Exec: d.command(p.Ready.Exec)}
	if reply := p.Ready.Reply; reply != nil {
		address := net.JoinHostPort(endpointOf(p.Service).Host, strconv.Itoa(port))
		chosen.Reply = replyProbe{Address: address, Send: d.text(reply.Send), Match: reply.Match}
	}
	switch {
	case chosen.TCP != "" && !strings.Contains(chosen.TCP, ":"):
		chosen.TCP = host + ":" + chosen.TCP
	case strings.HasPrefix(chosen.HTTP, "/"):
		chosen.HTTP = localURL(strconv.Itoa(port)) + chosen.HTTP
	case chosen.isNone() && port != 0 && !p.Once:
		chosen.Port = port
	}
	return chosen
}

// inputs adds the field that makes a job run again when its files change.
func (d *definer) inputs(resource *spec.Resource, repo string) {
	const digestLength = 12
	digest, err := watch.Digest(repo, resource.Process.Inputs)
	d.failed.Add(err)
	d.fields.Restart("inputs.digest", digest[:min(len(digest), digestLength)])
}

func localURL(port string) string { return "http://" + host + ":" + port }

// Obstacle implements kind.Runner.
func (*runner) Obstacle(definition kind.Definition) error {
	l := definition.Launch.(launch)
	if len(l.Args) == 0 {
		return nil
	}
	if l.missing != nil {
		return l.missing
	}
	if err := checkFolder("dir", l.Dir); err != nil {
		// The dir lies in the repo, which may be what is missing.
		return cmp.Or(checkFolder("repo", l.Repo), err)
	}
	if _, err := l.command(l.Args).Program(); err != nil {
		return errors.New(redact.Values(err.Error(), l.Masks.Strings()))
	}
	return nil
}

func checkFolder(key, path string) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return fmt.Errorf("its %s %s is not a folder; create it, or correct `%[1]s`", key, path)
	}
	return nil
}
