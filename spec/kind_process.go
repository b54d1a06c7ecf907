package spec

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// KindProcess is the Resource.Kind of an entry of `processes`.
const KindProcess = "process"

var processKind = &kind{
	Section: Section{
		Key:  "processes",
		Kind: KindProcess,
		References: map[string]Safety{
			"port": ShellSafe, "ports": ShellSafe, "host": ShellSafe, "url": ShellSafe, "public_url": ShellSafe, "dir": Plain,
			"data": Plain, "user": Plain, "password": Secret, "name": Plain,
		},
	},
	build:     buildProcess,
	templates: templatesInProcess,
	resolve:   resolveInProcess,
	safety:    safetyInProcess,
}

// The values of Process.Restart.
const (
	RestartNo        = "no"
	RestartOnFailure = "on-failure"
	RestartAlways    = "always"
)

// A Process is a command to keep running, a job to run once or, with no
// command, something run elsewhere that is only waited for.
type Process struct {
	Command     Command     `json:"command,omitzero"`
	Repo        Template    `json:"repo"`
	Dir         Template    `json:"dir"`
	Environment Environment `json:"environment,omitzero"`
	Once        bool        `json:"once,omitempty"`
	// Schedule is set only with Once. See NextRun.
	Schedule    string   `json:"schedule,omitempty"`
	Inputs      []string `json:"inputs,omitempty"`
	Watch       []string `json:"watch,omitempty"`
	Ready       Ready    `json:"ready"`
	Restart     string   `json:"restart"`
	MaxRestarts int      `json:"max_restarts"`
	Stop        Stop     `json:"stop"`
	TTY         bool     `json:"tty,omitempty"`
	Daemon      bool     `json:"daemon,omitempty"`
	Service
}

// Ready holds at most one probe.
type Ready struct {
	// TCP is a port or host:port.
	TCP Template `json:"tcp,omitempty"`
	// HTTP is a URL, or a path (starting with "/") on the main port.
	HTTP Template `json:"http,omitempty"`
	// Log is a regexp, matched against each line of output.
	Log   string  `json:"log,omitempty"`
	Exec  Command `json:"exec,omitzero"`
	Reply *Reply  `json:"reply,omitempty"`
	// Interval is zero unless the file fixes the probe's pace.
	Interval time.Duration `json:"interval,omitempty"`
	Timeout  time.Duration `json:"timeout"`
}

// ScopeSession is the Stop.Scope that leaves detached processes alone.
const ScopeSession = "session"

// Stop says how a process is ended.
type Stop struct {
	Command Command `json:"command,omitzero"`
	// Signal is a full upper-case name, such as SIGTERM.
	Signal string        `json:"signal"`
	Grace  time.Duration `json:"grace"`
	// Scope is "unit" or ScopeSession.
	Scope string `json:"scope"`
	// Target is "leader" or "tree", or empty for all.
	Target string `json:"target,omitempty"`
}

func templatesInProcess(r *Resource) []Template {
	p := r.Process
	if p == nil {
		return nil
	}
	return slices.Concat(p.templates(), []Template{p.Repo, p.Dir}, p.Environment.templates(), p.Command.templates(), p.Ready.templates(), p.Stop.Command.templates())
}

func (r Ready) templates() []Template {
	templates := append(r.Exec.templates(), r.TCP, r.HTTP)
	if r.Reply != nil {
		templates = append(templates, r.Reply.Send)
	}
	return templates
}

func (b *builder) checkJobRestart(node *yamltree.Node) {
	if (node.Get("once").Bool() || node.Get("schedule") != nil) && node.Get("restart").String() == RestartAlways {
		b.Errorf(node.Get("restart").Position, `a job ends, so it cannot restart always; use on-failure, or remove "once"`)
	}
}

func buildProcess(b *builder, d *declaration, s scope, r *Resource) {
	node := d.Value
	if repo := node.Get("repo"); repo.Written() || s.application == "" {
		s.repo, s.repoNode = b.template(repo, s), repo
	}
	if node.Get("inherit").String() == "false" {
		s.environment = Environment{Path: s.environment.Path}
	}
	p := &Process{
		Service:     b.service(d, s),
		Command:     b.command(node.Get("command"), s),
		Repo:        s.repo,
		Dir:         b.template(node.Get("dir"), s),
		Environment: b.environment(node, s),
		Once:        node.Get("once").Bool() || node.Get("schedule") != nil,
		Schedule:    node.Get("schedule").String(),
		Inputs:      b.globs(node.Get("inputs")),
		Watch:       b.globs(node.Get("watch")),
		Ready:       b.ready(d, s),
		Restart:     node.Get("restart").String(),
		MaxRestarts: node.Get("max_restarts").Int(),
		Stop:        b.stop(node.Get("stop"), s),
		TTY:         node.Get("tty").Bool(),
		Daemon:      node.Get("daemon").Bool(),
	}
	if p.Once && !node.Get("restart").Written() {
		p.Restart = RestartNo
	}
	b.checkSchedule(d)
	if !node.Get("tty").Written() && !p.Once && !p.Command.IsZero() {
		p.TTY = s.tty
	}
	b.derive(d.id+".dir", p.Repo, s.repoNode)
	b.derive(d.id+".dir", p.Dir, node.Get("dir"))
	if leavesRepo(p.Dir, p.Repo) {
		b.Errorf(node.Get("dir").Position, `"dir" must stay inside the repo (%s); to run in another folder, set "repo" to it`, p.Repo)
	}
	if node.Is(yamltree.Map) && node.Get("command") == nil {
		b.checkExternal(d)
	}
	b.checkJobRestart(node)
	if len(p.Inputs) > 0 && node.Get("once").String() == "false" && !p.Once {
		b.Warnf(node.Entry("inputs").KeyAt, `"inputs" applies only to a job; add "once: true", or use "watch" to restart on changes`)
	}
	b.hintAtStopTarget(d, p)
	r.Process, r.Hostname = p, b.hostname(d)
}

// leavesRepo judges by the text alone, so not a dir that starts with a reference.
func leavesRepo(dir, repo Template) bool {
	if strings.HasPrefix(string(dir), referenceOpen) {
		return false
	}
	clean := path.Clean(sample(dir))
	if path.IsAbs(clean) || clean == "~" || strings.HasPrefix(clean, "~/") {
		return !strings.HasPrefix(clean+"/", strings.TrimSuffix(path.Clean(sample(repo)), "/")+"/")
	}
	return clean == ".." || strings.HasPrefix(clean, "../")
}

// checkExternal checks a process with no command, which is only waited for.
func (b *builder) checkExternal(d *declaration) {
	node, ready := d.Value, d.Value.Get("ready")
	hasFixedPort := node.Get("port").Int() != 0 || node.Get("port").Is(yamltree.Invalid)
	if len(probesOf(ready)) == 0 && !ready.Is(yamltree.Invalid) && !hasFixedPort {
		b.Errorf(d.KeyAt, `%q has no "command"; add one, or give "ready" or a fixed "port" to wait for something run elsewhere`, d.id)
		return
	}
	if log := ready.Entry("log"); log.Value != nil {
		b.Errorf(log.KeyAt, `%q has no "command", so there is no output to match; use tcp, http or exec`, d.id)
	}
	if node.Get("once").Bool() {
		b.Errorf(node.Entry("once").KeyAt, `%q is a job but has no "command" to run`, d.id)
	}
}

func (b *builder) stop(node *yamltree.Node, s scope) Stop {
	stop := Stop{
		Command: b.command(node.Get("command"), s),
		Signal:  "SIG" + strings.TrimPrefix(node.Get("signal").String(), "SIG"),
		Grace:   b.duration(node.Get("grace")),
		Scope:   node.Get("scope").String(),
	}
	if target := node.Get("target").String(); target != "all" {
		stop.Target = target
	}
	if b.options.StopGrace != 0 && !node.Get("grace").Written() {
		stop.Grace = b.options.StopGrace
	}
	return stop
}
