package importer

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// A command is a shell string or a list of arguments.
type command struct {
	shell scalar
	args  []scalar
}

func (c command) IsZero() bool { return c.shell == "" && len(c.args) == 0 }

func (c command) MarshalYAML() (any, error) {
	if len(c.args) > 0 {
		return c.args, nil
	}
	return c.shell, nil
}

var (
	quotedText = lazy.Regexp(`(?s)\\.|'[^']*'|"(?:[^"\\]|\\.)*"`)
	bashSyntax = lazy.Regexp(`(?m)(?:^|[;&|({]|\b(?:then|do|else|if))\s*(?:source|pushd|popd|shopt|declare|disown|mapfile|function|echo -n?e|wait -n|exec -a)\s` +
		`|\[\[\s|[<>]\(|&>|\|&|<<<|\bpipefail\b|\w=\(|(?:^|[^$])\(\(|\s\[ [^\]]* == |\$'|(?:^|[^$])\{[^\s{}]*(?:,|\.\.)[^\s{}]*\}`)
	bashExpansion = lazy.Regexp(`\$\{\w+(?:[/^,\[]|:\d)|\$\{?(?:RANDOM|SECONDS|OSTYPE|E?UID|BASH_\w+)\b|/dev/tcp/`)
)

// needsBash spots the usual syntax that a POSIX /bin/sh, such as dash, lacks.
func needsBash(script string) bool {
	expanded := quotedText().ReplaceAllStringFunc(script, func(quoted string) string {
		if quoted[0] == '"' {
			return quoted
		}
		return "''"
	})
	bare := quotedText().ReplaceAllStringFunc(script, func(quoted string) string { return quoted[:1] + quoted[:1] })
	return bashSyntax().MatchString(bare) || bashExpansion().MatchString(expanded)
}

// shellCommand keeps a script's text, under bash if /bin/sh would misread it.
func (d *draft) shellCommand(line int, script string) command {
	if !needsBash(script) {
		return command{shell: literal(script)}
	}
	d.notef(line, "this command uses bash syntax, so it runs under bash -c and not /bin/sh")
	return command{args: []scalar{"bash", "-c", literal(script)}}
}

func shellQuote(word string) string {
	if plainWord().MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

var (
	plainWord   = lazy.Regexp(`^[\w./:@-]+$`)
	portUse     = lazy.Regexp(`\$\{?PORT\b`)
	portDefault = lazy.Regexp(`\$\{PORT:?[-=](\d+)\}`)
	portSetting = lazy.Regexp(`\bPORT=["']?\d`)
)

const paseoPort = 6767

// takesPort reports whether a script uses the PORT that it is given.
func takesPort(script string) bool {
	return portUse().MatchString(script) && !portSetting().MatchString(script)
}

// preferredPort is the N of a script's ${PORT:-N}, or else usual, moved to one that paddock leases.
func preferredPort(script string, usual int) port {
	const anyPort = 5000
	number := usual
	if match := portDefault().FindStringSubmatch(script); match != nil {
		number = cmp.Or(portNumber(match[1]), usual)
	}
	if number == paseoPort || number > 65535 {
		number = anyPort
	}
	return port{Prefer: number}
}

// portNumber is 0 for anything but a port.
func portNumber(text string) int {
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int(number)
}

const portComment = "It gets a free port as PORT, and is ready once it listens there."
