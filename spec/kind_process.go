package spec

import (
	"errors"
	"net"
	"net/url"
	"path"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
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

func probesOf(ready *yamltree.Node) []yamltree.Entry {
	var probes []yamltree.Entry
	for _, entry := range ready.Pairs() {
		if entry.Key != "interval" && entry.Key != "timeout" {
			probes = append(probes, entry)
		}
	}
	return probes
}

func (b *builder) ready(d *declaration, s scope) Ready {
	node := d.Value.Get("ready")
	ready := Ready{
		TCP:      b.template(node.Get("tcp"), s),
		HTTP:     b.template(node.Get("http"), s),
		Log:      node.Get("log").String(),
		Exec:     b.command(node.Get("exec"), s),
		Reply:    b.reply(d, s),
		Interval: b.positiveDuration(node, "interval"),
		Timeout:  b.positiveDuration(node, "timeout"),
	}
	if probes := probesOf(node); len(probes) > 1 {
		b.Errorf(probes[1].KeyAt, `"ready" takes one probe, and has both %s and %s; keep one`, probes[0].Key, probes[1].Key)
	}
	if tcp := node.Get("tcp"); tcp.Is(yamltree.Scalar) && !strings.Contains(tcp.Text, referenceOpen) && !isTCPAddress(tcp.Text) {
		b.Errorf(tcp.Position, `"tcp" must be a port from 1 to 65535 or host:port, not %q%s`, tcp.Text, shellVariableHint(d, tcp.Text))
	}
	if http := node.Get("http"); http.Is(yamltree.Scalar) {
		b.checkHTTPProbe(d, http, ready.HTTP)
	}
	b.checkRegexp(node.Get("log"), "log")
	return ready
}

func (b *builder) checkRegexp(node *yamltree.Node, key string) {
	if _, err := regexp.Compile(node.String()); err != nil {
		reason := err.Error()
		if invalid, ok := errors.AsType[*syntax.Error](err); ok {
			reason = invalid.Code.String() + " in `" + invalid.Expr + "`"
		}
		b.Errorf(node.Position, `%q is not a valid regular expression: %s; to match a symbol itself, put a backslash before it`, key, reason)
	}
}

func isTCPAddress(address string) bool {
	if _, port, err := net.SplitHostPort(address); err == nil {
		address = port
	}
	port, err := strconv.ParseUint(address, 10, 16)
	return err == nil && port > 0
}

func (b *builder) checkHTTPProbe(d *declaration, node *yamltree.Node, target Template) {
	switch {
	case strings.HasPrefix(node.Text, referenceOpen):
	case strings.HasPrefix(node.Text, "/"):
		if d.Value.Get("port") == nil {
			b.Errorf(node.Position, `%q has no "port" to ask for %s; add one, or give a whole URL`, d.id, node.Text)
		}
	default:
		if u, err := url.Parse(sample(target)); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			b.Errorf(node.Position, `"http" must be a path that starts with / or a URL that starts with http:// or https://%s`, shellVariableHint(d, node.Text))
		}
	}
}

func shellVariableHint(d *declaration, text string) string {
	if strings.Contains(text, "$PORT") || strings.Contains(text, "${PORT") {
		return "; no shell expands $PORT here, so write ${{ " + d.Key + ".port }}"
	}
	return ""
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
