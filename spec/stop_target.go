package spec

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// stopTheirChildren are the package managers, which pass a signal on, and the pools of
// workers, which wind theirs down. Each has the word that must follow it, if any.
var stopTheirChildren = map[string]string{
	"npm": "", "npx": "", "pnpm": "", "pnpx": "", "yarn": "", "bunx": "", "bun": "run",
	"uv": "run", "poetry": "run", "pipenv": "run", "pdm": "run",
	"celery": "worker", "rq": "worker", "dramatiq": "", "gunicorn": "", "puma": "", "unicorn": "", "uvicorn": "--workers",
}

// StopsItsChildren reports whether the command names a program that is known to stop
// its own children, and so is best stopped with `stop.target: tree`.
func (c Command) StopsItsChildren() bool {
	var words []string
	for _, text := range append([]Template{c.Shell}, c.Args...) {
		words = append(words, strings.FieldsFunc(string(text), func(r rune) bool {
			return unicode.IsSpace(r) || strings.ContainsRune(`;&|()'"=`, r)
		})...)
	}
	for i, word := range words {
		then, known := stopTheirChildren[path.Base(word)]
		if known && (then == "" || slices.Contains(words[i+1:], then)) {
			return true
		}
	}
	return false
}

func (b *builder) hintAtStopTarget(d *declaration, p *Process) {
	decided := d.Value.Get("stop").Get("target").Written() || !p.Stop.Command.IsZero() || p.Stop.Signal == "SIGKILL"
	if !decided && !p.Once && p.Command.StopsItsChildren() {
		b.Hintf(d.Value.Get("command").Position,
			`this program stops its own children, and signalling them too can cut their work short; add "target: tree" under "stop"`)
	}
}
