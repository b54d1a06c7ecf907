//go:build unix

package main

import (
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/api"
)

var (
	positional = lazy.Regexp(`^\$\{?[@*1-9]`)
	// Nothing can be added after these.
	closedEnding = lazy.Regexp(`(?:[;\n]\s*(?:done|fi|esac|\})|&|(?:^|[;&|\n])\s*\(.*\))$`)
)

// takingArguments hands them to a script's last command, unless the script places them itself.
func takingArguments(script string) (string, error) {
	var quote byte
	end, hasHereDocument := 0, false
	for i := 0; i < len(script); i++ {
		switch c := script[i]; {
		case c == quote:
			quote = 0
		case quote == '\'':
		case c == '\\':
			i++
		case c == '$' && positional().MatchString(script[i:]):
			return script, nil
		case quote != 0 || hasHereDocument:
		case c == '\'' || c == '"':
			quote = c
		case c == '#' && (i == 0 || strings.IndexByte(" \t\n;", script[i-1]) >= 0):
			i += strings.IndexByte(script[i:]+"\n", '\n')
			continue
		case strings.HasPrefix(script[i:], "<<"):
			hasHereDocument = true
		case strings.IndexByte(" \t\n;", c) >= 0:
			continue
		}
		end = min(i+1, len(script))
	}
	if hasHereDocument || closedEnding().MatchString(script[:end]) {
		return "", api.Usagef(`it is not clear where this task takes its arguments; write "$@" in its script, where they go`)
	}
	return script[:end] + ` "$@"`, nil
}
