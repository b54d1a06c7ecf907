package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/ppd/node"
)

// A note is a finding of a script, with the stack at which it was made.
type note struct{ Text, Stack string }

// An evaluation is the outcome of loading a bundle, and of running its contribution and its cleanup.
type evaluation struct {
	Failures, Warnings, Icons []note
	// Unavailable is a module that the host lacks, if that ended the load.
	Unavailable note
	NoDefault   bool
	Registered  []struct{ Method, Name string }
	// Asked holds the features that the plugin depends on, or looked for.
	Asked        []string
	Milliseconds int `json:"ms"`

	ran bool
	// skipped says why the bundle was not evaluated.
	skipped string
}

// evaluate judges a bundle by the rules for its side. Where those of the latest or the oldest release that the plugin
// admits could differ, it tries them too: what one release loads and another refuses is a warning.
func (p *plugin) evaluate(ctx context.Context, b *bundle) *evaluation {
	current, oldest := p.versions.of(b.side), p.versions.oldest
	outcome := p.evaluateAs(ctx, b, current)
	comesLater := func(feature string) bool { return !current.has(feature) && p.versions.latest.has(feature) }
	if b.side == client && len(outcome.Failures) > 0 && slices.ContainsFunc(outcome.Asked, comesLater) {
		later := p.evaluateAs(ctx, b, p.versions.latest)
		if len(later.Failures) == 0 {
			return p.warnOf(later, b, current, outcome.Failures)
		}
	}
	differs := func(feature string) bool { return current.has(feature) && !oldest.has(feature) }
	if len(outcome.Failures)+len(outcome.Warnings) > 0 || outcome.NoDefault || !slices.ContainsFunc(outcome.Asked, differs) {
		return outcome
	}
	return p.warnOf(outcome, b, oldest, p.evaluateAs(ctx, b, oldest).Failures)
}

// warnOf adds to an outcome what an older release refuses.
func (p *plugin) warnOf(outcome *evaluation, b *bundle, older version, failures []note) *evaluation {
	for _, failure := range failures {
		failure.Text = fmt.Sprintf("Paseo %s, which %q admits, would reject this %s: %s", older.Name, p.manifest.Requires, b.side, failure.Text)
		outcome.Warnings = append(outcome.Warnings, failure)
	}
	return outcome
}

func (p *plugin) evaluateAs(ctx context.Context, b *bundle, rules version) *evaluation {
	input := map[string]any{
		"side": b.side, "bundle": b.code, "dir": p.dir, "version": rules, "hostModules": hostModules(b.side), "stubbed": b.stubbed,
	}
	j, err := job{dir: p.dir, limit: p.EvalTimeout}, error(nil)
	if b.side == server && b.byPaseo {
		j.runtime, j.dir, input["evaluator"] = p.Host.runtime, p.Host.Root, p.Host.module("bundle-evaluator")
	} else if j.runtime, err = node.Find(p.Env); err != nil {
		return &evaluation{skipped: err.Error()}
	}
	if b.side == client {
		input["icons"], input["iconsMayBeNewer"] = p.icons().accepted(), p.icons().mayBeNewer
	}
	if j.source, err = p.evaluator(); err != nil {
		return &evaluation{skipped: err.Error()}
	}
	outcome := &evaluation{}
	switch err := j.run(ctx, input, outcome); {
	case errors.Is(err, node.ErrTimeout):
		outcome.Failures = []note{{Text: fmt.Sprintf("it hangs: the %s did not load within %s", b.side, p.EvalTimeout)}}
	case err != nil:
		outcome.Failures = []note{{Text: "its process died: " + err.Error()}}
	default:
		outcome.ran = true
	}
	return outcome
}

func (p *plugin) findingsOf(b *bundle, outcome *evaluation) (f findings) {
	if outcome.NoDefault {
		f.fail(p.placeOfDefault(b.side), "the default export is not a function once Paseo has wrapped the bundle; "+
			"write `export default function contribute(%s) {...}`, as an arrow or a name given afterwards becomes undefined", b.side)
	}
	for _, n := range outcome.Failures {
		place := b.placeOfStack(n.Stack)
		if place == "" && outcome.ran {
			place = p.placeOfDefault(b.side)
		}
		f.fail(place, "%s", n.Text)
	}
	for _, n := range outcome.Warnings {
		f.warn(b.placeOfStack(n.Stack), "%s", n.Text)
	}
	return f
}

func (p *plugin) evalRow(b *bundle, outcome *evaluation) Row {
	id := b.side + "-eval"
	if outcome.skipped != "" {
		return Row{ID: id, Status: Skip, Message: outcome.skipped}
	}
	var methods, rpcs []string
	for _, r := range outcome.Registered {
		methods = append(methods, r.Method)
		if r.Method == "handle" {
			rpcs = append(rpcs, r.Name)
		}
	}
	f := p.findingsOf(b, outcome)
	switch {
	case b.side == client && len(f.failures) > 0:
		return f.headed(id, "", "the app would reject this plugin client and show none of its UI (rules of Paseo "+p.versions.client.Name+")")
	case b.side == client:
		return f.row(id, "contributions: "+listOrNone(methods))
	case b.byPaseo:
		return f.row(id, fmt.Sprintf("Paseo's evaluator ran the contribution in %d ms; RPCs: %s", outcome.Milliseconds, listOrNone(rpcs)))
	}
	return f.row(id, fmt.Sprintf("evaluated in %d ms; RPCs: %s", outcome.Milliseconds, listOrNone(rpcs)))
}

// placeOfDefault returns where an entry exports its contribution.
func (p *plugin) placeOfDefault(side string) string {
	source, _ := os.ReadFile(filepath.Join(p.dir, p.entries[side]))
	export := regexp.MustCompile(`^\s*export\b.*\bdefault\b`)
	for i, line := range strings.Split(string(source), "\n") {
		if export.MatchString(line) {
			return fmt.Sprintf("%s:%d:%d", p.entries[side], i+1, strings.Index(line, "export")+1)
		}
	}
	return p.entries[side]
}
