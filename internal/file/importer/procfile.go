package importer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/spec"
)

// foreman numbers ports from a base, by position in the file.
const (
	foremanBasePort = 5000
	foremanPortStep = 100
)

func readProcfile(d *draft, text string) error {
	d.addProgramsDotenv(spec.FormatForeman)
	basePort := cmp.Or(portNumber(d.readDotenv(spec.FormatForeman)["PORT"]), d.launcherPort(), foremanBasePort)
	var comments []string
	continued := false
	for i, raw := range strings.Split(text, "\n") {
		line := strings.Trim(raw, " \t")
		if comment, isComment := strings.CutPrefix(line, "#"); isComment {
			comments = append(comments, strings.TrimPrefix(comment, " "))
			continue
		}
		name, script := splitProcfileEntry(line)
		switch {
		case line == "":
		case !utf8.ValidString(line):
			return fmt.Errorf("%s:%d: this line is not UTF-8; save the file as UTF-8", d.source, i+1)
		case continued && (name == "" || raw[0] == ' ' || raw[0] == '\t'):
			d.notef(i+1, "this line is left out: a Procfile entry does not continue after a backslash")
		case name == "":
			d.notef(i+1, "this line is left out: it is not `name: command`")
		case script == "":
			d.notef(i+1, "%q is left out: it has no command", name)
		default:
			p := &process{name: name, line: i + 1, comments: comments, Repo: d.repo(), Once: name == "release"}
			if strings.HasSuffix(script, `\`) && strings.HasSuffix(raw, " ") {
				script += " "
			}
			script = d.takeFolder(p, script)
			p.Command, p.isServer = d.shellCommand(p.line, script), dataServer().MatchString(script)
			giveForemanPort(p, script, basePort+foremanPortStep*len(d.processes))
			d.processes = append(d.processes, p)
		}
		if len(d.processes) > maxProcesses {
			return d.tooManyProcesses()
		} else if len(d.notes) > 2*maxProcesses {
			return fmt.Errorf("%s is not a Procfile: too many of its lines are not `name: command`", d.source)
		}
		comments, continued = nil, strings.HasSuffix(line, `\`)
	}
	if len(d.processes) == 0 {
		return fmt.Errorf("%s has nothing to convert: expected a Procfile's `name: command` lines, a process-compose file or a package.json", d.source)
	}
	d.settleNames()
	waitForRelease(d.processes)
	d.remarks = append(d.remarks, "Unlike under foreman, a process that fails is restarted, and the others run on.")
	if len(d.top.EnvFile) > 0 {
		d.remarks = append(d.remarks, "A variable that is set in your shell wins over .env here. Under foreman, .env wins.")
	}
	if isFile(filepath.Join(d.sourceDir, ".foreman")) {
		d.notef(0, "the options in .foreman are not carried over")
	}
	return nil
}

var (
	// A name such as watch:css counts only with a space after it, as web:host:80 is web's.
	spacedEntry = lazy.Regexp(`^([\pL\d_.@/+-]+(?::[\pL\d_.-]+)*)[ \t]*:(?:[ \t]+|$)(.*)`)
	tightEntry  = lazy.Regexp(`^([\pL\d_.@/+-]+):(.*)`)
)

func splitProcfileEntry(line string) (name, script string) {
	match := spacedEntry().FindStringSubmatch(line)
	if match == nil {
		match = tightEntry().FindStringSubmatch(line)
	}
	if match == nil {
		return "", ""
	}
	return match[1], match[2]
}

// launcherPort is the first port that Rails' bin/dev gives foreman, or 0.
func (d *draft) launcherPort() int {
	if file := filepath.Join(d.sourceDir, "bin", "dev"); isFile(file) {
		text, _ := readText(file)
		if match := portDefault().FindStringSubmatch(text); match != nil && strings.Contains(text, filepath.Base(d.source)) {
			return portNumber(match[1])
		}
	}
	return 0
}

var (
	leavesFolder = lazy.Regexp(`^cd[ \t]+(\.\.(?:/[\w./@-]*)?)[ \t]*&&[ \t]*(\S.*)`)
	dataServer   = lazy.Regexp(`^(?:\w+=\S*\s+|exec\s+)*(?:\S*/)?(?:redis-server|valkey-server|postgres|mysqld|mariadbd|mongod|memcached|nats-server)(?:\s|$)`)
)

// takeFolder makes a leading `cd ../x &&` the process's repo, and returns the rest.
func (d *draft) takeFolder(p *process, script string) string {
	match := leavesFolder().FindStringSubmatch(script)
	// What follows a lone & runs where the shell began.
	if match == nil || backgrounded().MatchString(script) {
		return script
	}
	p.Repo = d.inBase(scalar(match[1]))
	return match[2]
}

// airPlayPorts are taken on a Mac.
var airPlayPorts = []int{5000, 7000}

// giveForemanPort declares a port only where the command shows that it listens
// on it, since a process that ignores its port would never be ready.
func giveForemanPort(p *process, script string, number int) {
	preferred := preferredPort(script, number)
	switch {
	case takesPort(script) && !p.Once:
		p.Port = preferred
		p.comments = append(p.comments, portComment)
	case portUse().MatchString(script), p.name == "web" && !portSetting().MatchString(script):
		if slices.Contains(airPlayPorts, preferred.Prefer) {
			p.comments = append(p.comments, fmt.Sprintf("Its PORT was %d, which AirPlay holds on a Mac.", preferred.Prefer))
			preferred.Prefer++
		}
		p.Env = variables{"PORT": scalar(strconv.Itoa(preferred.Prefer))}
		p.comments = append(p.comments, fmt.Sprintf("If it listens on PORT, replace that variable with `port: {prefer: %d}`.", preferred.Prefer))
	}
}

// waitForRelease starts the data servers first, since the job is likely to migrate them.
func waitForRelease(processes []*process) {
	var servers, jobs []scalar
	for _, p := range processes {
		if p.isServer && !p.Once {
			servers = append(servers, scalar(p.name))
		}
	}
	for _, p := range processes {
		if p.Once {
			p.comments = append(p.comments, "A job: what needs it starts once it has succeeded.")
			p.Needs = slices.Concat(servers, jobs)
			jobs = []scalar{scalar(p.name)}
		}
	}
	for _, p := range processes {
		if !p.Once && !p.isServer {
			p.Needs = jobs
		}
	}
}
