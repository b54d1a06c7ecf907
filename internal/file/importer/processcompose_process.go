package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/file/yamlnode"
	"github.com/paddock-run/paddock/spec"
)

// read reports whether there is anything to run.
func (p *instance) read(keys *mapping, replica int) bool {
	p.vars = maps.Clone(p.globalVars)
	maps.Copy(p.vars, p.readVars(keys.take("vars")))
	p.vars["PC_REPLICA_NUM"] = replica
	p.spent += len(p.vars)

	p.readCommand(keys)
	if p.Command.IsZero() {
		return false
	}
	p.Description = scalar(p.rendered(keys.take("description")))
	p.Env = p.readEnvironment(keys.take("environment"))
	p.readFolders(keys.take("working_dir"), keys.take("env_file"))
	foreground := p.flag(keys.take("is_foreground"))
	disabled := p.flag(keys.take("disabled"))
	if override := keys.take("is_disabled"); override.node != nil {
		disabled = p.flag(override)
	}
	if foreground || disabled {
		p.Enabled = new(false)
	}
	tty, interactive := p.flag(keys.take("is_tty")), p.flag(keys.take("is_interactive"))
	p.TTY = tty || interactive || foreground
	daemon := keys.take("is_daemon")
	if p.isDaemon = p.flag(daemon); p.isDaemon && !staysAttached(p.scripts) {
		p.Once = true
		p.comments = append(p.comments, "It starts a daemon and returns, so it is a job. If it stays `starting` because",
			"the daemon keeps its output open, remove `once`: paddock then follows the daemon.")
	} else {
		p.leasePort()
	}
	p.readProbes(keys)
	p.readAvailability(keys.take("availability"))
	p.readSchedule(keys.take("schedule"))
	p.readNamespaces(keys.take("namespace"))
	p.readShutdown(keys.take("shutdown"))
	if p.isDaemon && p.Once && p.Stop.Command.IsZero() {
		p.notef(daemon.line, `this daemon has no shutdown command; add "stop.command", or it may outlive `+"`paddock down`")
	}
	p.dependsOn = keys.take("depends_on")
	p.reportRest(keys)
	return true
}

var (
	backgrounded = lazy.Regexp(`(?:^|[^&>|])&(?:\s|$)`)
	pgCtl        = lazy.Regexp(`\bpg_ctl\b`)
	pgCtlLog     = lazy.Regexp(`\s(?:-l|--log)|>`)
)

// staysAttached reports whether a daemon will keep its starter's session or
// output. paddock counts such a command as running, so as a job it would never end.
func staysAttached(script string) bool {
	bare := quotedText().ReplaceAllString(script, "''")
	return backgrounded().MatchString(bare) || pgCtl().MatchString(bare) && !pgCtlLog().MatchString(bare)
}

func (p *instance) readCommand(keys *mapping) {
	declared := keys.take("command")
	if p.flag(keys.take("is_template_disabled")) {
		p.Command = p.commandOf(declared.line, p.unescaped(declared))
		return
	}
	if !declared.is(yamlnode.List) {
		if p.Command = p.commandOf(declared.line, p.rendered(declared)); !p.Command.IsZero() {
			return
		}
		declared = keys.take("entrypoint")
	}
	for _, argument := range p.items(declared) {
		p.Command.args = append(p.Command.args, p.value(argument))
	}
}

func (p *instance) commandOf(line int, script string) command {
	p.scripts += script + "\n"
	switch {
	case strings.TrimSpace(script) == "":
		return command{}
	case p.shell == nil:
		return p.shellCommand(line, script)
	case len(p.shell) == 0:
		return command{shell: literal(script)}
	}
	return command{args: []scalar{p.shell[0], p.shell[1], literal(script)}}
}

var variableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_.-]*$`)

func (p *instance) readEnvironment(f field) variables {
	env := variables{}
	set := func(line int, name, text string) {
		if variableName().MatchString(name) {
			env[scalar(name)] = p.withReferences(line, p.template(line, text))
		} else {
			p.notef(line, "this variable is left out: it should be NAME=value, with letters, digits and _ in NAME")
		}
	}
	if f.is(yamlnode.Map) {
		for _, entry := range p.mapping(f).fields {
			set(entry.line, entry.key, p.text(entry))
		}
		return env
	}
	for _, item := range p.items(f) {
		name, text, hasValue := strings.Cut(p.text(item), "=")
		if !hasValue {
			name = ""
		}
		set(item.line, name, text)
	}
	return env
}

// setOwnVariable supplies what process-compose would, where it is likely to be read.
func (p *instance) setOwnVariable(name scalar, value string, isReplica bool) {
	if _, declared := p.Env[name]; !declared && (isReplica || strings.Contains(p.scripts, string(name))) {
		p.Env[name] = literal(value)
	}
}

// leasePort gives a port to a command that uses a PORT which nothing sets.
func (p *instance) leasePort() {
	if takesPort(p.scripts) && p.Env["PORT"] == "" && p.top.Env["PORT"] == "" && p.dotenv["PORT"] == "" {
		p.Port = preferredPort(p.scripts, foremanBasePort+foremanPortStep*len(p.processes))
	}
}

func isAnchored(folder scalar) bool {
	text := string(folder)
	return path.IsAbs(text) || text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, "${{")
}

// readFolders moves repo for a folder outside it, as dir has to stay inside.
func (p *instance) readFolders(workingDir, envFile field) {
	dir := p.value(workingDir)
	if !strings.Contains(string(dir), "${{") {
		dir = scalar(path.Clean(string(dir)))
	}
	p.Repo = p.repo()
	switch {
	case dir == ".":
	case isAnchored(dir):
		p.Repo = dir
		if p.base != "." && strings.HasPrefix(string(dir), "${{ env.") {
			p.notef(workingDir.line, "if this variable holds a relative path, it now counts from the folder of the written file")
		}
	case dir == ".." || strings.HasPrefix(string(dir), "../") || strings.Contains(string(dir), "/../"):
		p.Repo = p.inBase(dir)
	default:
		p.Dir = dir
	}
	if p.EnvFile = p.value(envFile); p.EnvFile != "" && !isAnchored(p.EnvFile) {
		p.EnvFile = scalar(path.Join(string(p.Dir), string(p.EnvFile)))
	}
	if p.EnvFile != "" && len(p.top.Env) > 0 {
		p.notef(envFile.line, `the top-level "env" now wins over this env_file; move a variable that both set to the processes that need it`)
	}
}

// withoutLimit stands for process-compose's default, as max_restarts has no such value.
const withoutLimit = 1_000_000

func (p *instance) readAvailability(f field) {
	availability := p.mapping(f)
	restart := availability.take("restart")
	limit := p.number(availability.take("max_restarts"))
	p.Restart, p.restartLine = spec.RestartNo, restart.line
	switch policy := p.setting(restart); policy {
	case "", "no", "false":
	case "always":
		p.Restart = spec.RestartAlways
	case "on_failure", "on-failure":
		p.Restart = spec.RestartOnFailure
	case "exit_on_failure":
		p.notef(restart.line, `"exit_on_failure" became "no": a failure holds up what needs this process, and stops nothing`)
	default:
		p.notef(restart.line, `the restart policy %q is not known, and became "no"`, policy)
	}
	if p.Restart != spec.RestartNo {
		p.MaxRestarts = cmp.Or(max(limit, 0), withoutLimit)
	}
	if p.MaxRestarts == withoutLimit {
		p.comments = append(p.comments, "Its restarts had no limit. Without max_restarts, five quick failures end them.")
	}
	p.reportRest(availability)
}

func (p *instance) readSchedule(f field) {
	schedule := p.mapping(f)
	cron, zone, interval := p.setting(schedule.take("cron")), p.setting(schedule.take("timezone")), p.setting(schedule.take("interval"))
	p.reportRest(schedule)
	switch {
	case cron != "" && zone != "":
		cron = "CRON_TZ=" + zone + " " + cron
	case cron == "" && interval != "":
		cron = "@every " + interval
	case cron == "":
		return
	}
	p.Schedule, p.Once, p.Ready, p.Port = literal(cron), true, ready{}, port{}
}

func (p *instance) readNamespaces(f field) {
	named := []field{f}
	if f.is(yamlnode.List) {
		named = p.items(f)
	}
	for _, item := range named {
		if name := p.setting(item); name != "" {
			p.namespaces = append(p.namespaces, name)
		}
	}
}

func (p *instance) readShutdown(f field) {
	if !f.is(yamlnode.Map) {
		p.expect(f, yamlnode.Map, "a map")
		return
	}
	const defaultSeconds = 10
	shutdown := p.mapping(f)
	script := shutdown.take("command")
	p.Stop.Command = p.commandOf(script.line, p.rendered(script))
	p.Stop.Grace = fmt.Sprintf("%ds", cmp.Or(max(p.number(shutdown.take("timeout_seconds")), 0), defaultSeconds))
	if signal := shutdown.take("signal"); signal.node != nil {
		p.readSignal(signal)
	}
	if parentOnly := shutdown.take("parent_only"); p.flag(parentOnly) {
		p.Stop.Target = "leader"
		p.notef(parentOnly.line, `"parent_only" is "target: leader": children that outlast the grace are killed`)
	}
	p.reportRest(shutdown)
}

// signalNames has USR1 and USR2 by their numbers on Linux, and on macOS.
var signalNames = map[string]string{
	"0": "TERM", "1": "HUP", "2": "INT", "3": "QUIT", "6": "ABRT", "9": "KILL", "15": "TERM", "28": "WINCH",
	"10": "USR1", "12": "USR2", "30": "USR1", "31": "USR2",
}

func (p *instance) readSignal(f field) {
	given := p.setting(f)
	for number, name := range signalNames {
		if given == number || strings.TrimPrefix(given, "SIG") == name {
			p.Stop.Signal = "SIG" + name
			return
		}
	}
	p.notef(f.line, "the signal %q is not one that paddock sends; it sends SIGTERM", given)
}
