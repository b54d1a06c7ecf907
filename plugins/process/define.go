//go:build unix

package process

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/internal/core/kind"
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
	SessionOnly bool          `json:"session_only,omitempty"`
}

// A definer keeps the first error, so that resolving reads as a list.
type definer struct {
	scope  *resolve.Scope
	fields *resolve.Fields
	masks  []string
	err    error
}

// Define implements kind.Kind.
func (*runner) Define(scope *resolve.Scope, resource *spec.Resource) (kind.Definition, error) {
	p := resource.Process
	ports, err := scope.Ports(resource)
	if err != nil {
		return kind.Definition{}, err
	}
	d := &definer{scope: scope, fields: scope.Fields(resource, ports)}
	l := launch{Job: p.Once, HasInputs: len(p.Inputs) > 0, TTY: p.TTY, Ports: ports}
	l.Repo, l.Dir = d.folders(p)
	l.Env, l.Masks = d.environment(resource, l.Dir, ports)
	l.Args = d.command("command", p.Command, d.fields.RestartValue)
	l.Policy = d.policy(p, ports)
	l.Masks = append(l.Masks, d.masks...)
	d.fields.Restart("once", resolve.Flag(p.Once))
	d.fields.Restart("tty", resolve.Flag(p.TTY))
	if l.HasInputs && d.err == nil {
		d.inputs(resource, l.Repo)
	}
	definition := kind.Definition{Resource: resource, Fields: d.fields.List(), Launch: l}
	if len(l.Args) > 0 {
		definition.Binds = ports
	}
	return definition, d.err
}

func (d *definer) keep(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *definer) expand(template spec.Template) resolve.Value {
	value, err := d.scope.Expand(template)
	d.keep(err)
	d.masks = append(d.masks, value.Masks...)
	return value
}

func (d *definer) folders(p *spec.Process) (repo, dir string) {
	repo, err := d.scope.Path(p.Repo)
	d.keep(err)
	dir, err = d.scope.Path(p.Repo, p.Dir)
	d.keep(err)
	inside, err := filepath.Rel(repo, dir)
	if err != nil || !filepath.IsLocal(inside) {
		d.keep(fmt.Errorf("its dir %s is outside its repo %s; set repo to a folder that holds it", dir, repo))
	}
	d.fields.Restart("repo", repo)
	d.fields.Restart("dir", inside)
	return repo, dir
}

func (d *definer) environment(resource *spec.Resource, dir string, ports map[string]int) (env, masks []string) {
	environment, err := d.scope.EnvironmentOf(resource, ports)
	if d.keep(err); err != nil {
		return nil, nil
	}
	d.fields.Environment(environment, ports)
	if _, declared := environment.Declared["PWD"]; !declared {
		environment.All["PWD"] = dir
	}
	return environment.List(), environment.Masks
}

func (d *definer) command(path string, command spec.Command, addField func(string, resolve.Value)) []string {
	if command.IsZero() {
		return nil
	}
	if command.Shell != "" {
		script := d.expand(command.Shell)
		addField(path, script)
		return []string{"/bin/sh", "-c", script.Text}
	}
	var args []string
	var shown resolve.Value
	for _, template := range command.Args {
		arg := d.expand(template)
		args = append(args, arg.Text)
		shown.Secret = shown.Secret || arg.Secret || arg.Private
	}
	shown.Text = resolve.List(args)
	addField(path, shown)
	return args
}

func (d *definer) policy(p *spec.Process, ports map[string]int) policy {
	f := d.fields
	if p.Ready.Interval > 0 {
		f.Update("ready.interval", p.Ready.Interval.String())
	}
	f.Update("ready.timeout", p.Ready.Timeout.String())
	f.Update("restart", p.Restart)
	f.Update("max_restarts", strconv.Itoa(p.MaxRestarts))
	f.Update("watch", resolve.List(p.Watch))
	f.Update("stop.signal", p.Stop.Signal)
	f.Update("stop.grace", p.Stop.Grace.String())
	f.Update("stop.scope", p.Stop.Scope)
	return policy{
		Probe: d.probe(p, ports[""]), Interval: p.Ready.Interval, Timeout: p.Ready.Timeout,
		Restart: p.Restart, MaxRestarts: p.MaxRestarts, Watch: p.Watch,
		StopArgs:   d.command("stop.command", p.Stop.Command, f.UpdateValue),
		StopSignal: p.Stop.Signal, StopGrace: p.Stop.Grace, SessionOnly: p.Stop.Scope == spec.ScopeSession,
	}
}

func (d *definer) probe(p *spec.Process, port int) probe {
	tcp, http := d.expand(p.Ready.TCP), d.expand(p.Ready.HTTP)
	d.fields.UpdateValue("ready.tcp", tcp)
	d.fields.UpdateValue("ready.http", http)
	d.fields.Update("ready.log", p.Ready.Log)
	chosen := probe{TCP: tcp.Text, HTTP: http.Text, Log: p.Ready.Log, Exec: d.command("ready.exec", p.Ready.Exec, d.fields.UpdateValue)}
	switch {
	case chosen.TCP != "" && !strings.Contains(chosen.TCP, ":"):
		chosen.TCP = "localhost:" + chosen.TCP
	case strings.HasPrefix(chosen.HTTP, "/"):
		chosen.HTTP = localURL(strconv.Itoa(port)) + chosen.HTTP
	case chosen.isNone() && port != 0 && !p.Once:
		chosen.Port = port
	}
	return chosen
}

func (d *definer) inputs(resource *spec.Resource, repo string) {
	digest, err := watch.Digest(repo, resource.Process.Inputs)
	d.keep(err)
	d.fields.Restart("inputs", resolve.List(resource.Process.Inputs))
	d.fields.Restart("inputs.digest", digest[:min(len(digest), 12)])
	for _, id := range d.scope.Project.WithNeeds(resource.Needs) {
		d.fields.Restart("needs."+id+".created", d.scope.Epoch(d.scope.Project.Resource(id)))
	}
}

// localURL says localhost, because a dev server may bind only ::1.
func localURL(port string) string { return "http://localhost:" + port }

// Obstacle implements kind.Kind.
func (*runner) Obstacle(definition kind.Definition) error {
	l := definition.Launch.(launch)
	if len(l.Args) == 0 {
		return nil
	}
	for _, folder := range [][2]string{{"repo", l.Repo}, {"dir", l.Dir}} {
		if info, err := os.Stat(folder[1]); err != nil || !info.IsDir() {
			return fmt.Errorf("its %s %s is not a folder; create it, or correct `%[1]s`", folder[0], folder[1])
		}
	}
	_, err := l.command(l.Args).Program()
	return err
}
