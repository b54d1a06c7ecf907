package check

import (
	"context"

	"github.com/paddock-run/paddock/internal/ppd/guard"
)

// A Verdict is what the app would make of a plugin's client.
type Verdict struct {
	// Errors make the app drop the whole client.
	Errors []string `json:"errors"`
	Notes  []string `json:"notes"`
	// Unchecked says why there is no verdict.
	Unchecked string `json:"unchecked,omitempty"`
}

// Client applies the client-eval row alone, for a daemon of a given version. It returns nil if there is no client.
func Client(ctx context.Context, dir string, env guard.Env, paseoVersion string) *Verdict {
	options := Defaults(env)
	// Only its icons are used.
	options.Host, _, _ = FindHost(env, "", "")
	p, err := open(dir, options, paseoVersion)
	if err != nil || p.entries[client] == "" {
		return nil
	}
	verdict := &Verdict{Errors: []string{}, Notes: []string{}}
	b := p.compile(client)
	if len(b.errors) > 0 {
		verdict.Unchecked = "Paseo compiled it, but esbuild here did not: " + b.errors[0]
		return verdict
	}
	outcome := p.evaluate(ctx, b)
	f := p.findingsOf(b, outcome)
	verdict.Errors, verdict.Notes, verdict.Unchecked = append(verdict.Errors, f.failures...), append(verdict.Notes, f.warnings...), outcome.skipped
	for _, icon := range outcome.Icons {
		if doubt := p.icons().doubt(icon.Text); doubt != "" {
			verdict.Notes = appendNew(verdict.Notes, at(b.placeOfStack(icon.Stack), doubt))
		}
	}
	return verdict
}

// Lines leaves out the errors, which belong with the plugin's status.
func (v *Verdict) Lines() (lines []string) {
	switch {
	case v == nil:
		return nil
	case v.Unchecked != "":
		lines = []string{"client: not checked: " + oneLine(v.Unchecked)}
	case len(v.Errors) == 0:
		lines = []string{"client: passes the app's registration rules"}
	}
	for _, text := range v.Notes {
		lines = append(lines, "client: note: "+oneLine(text))
	}
	return lines
}
