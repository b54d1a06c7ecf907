// Package check judges a plugin by the rules of Paseo's compiler, daemon and app, before it is installed.
package check

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/manifest"
)

// Options say how to check. Start from Defaults.
type Options struct {
	Env guard.Env
	// Host is nil for an approximation, and Approx is true if the user asked for one.
	Host   *Host
	Approx bool

	MaxClientKiB, MaxServerKiB  int
	EvalTimeout, CompileTimeout time.Duration
}

// Defaults has no host.
func Defaults(env guard.Env) Options {
	return Options{Env: env, MaxClientKiB: 2 << 10, MaxServerKiB: 32 << 10, EvalTimeout: 30 * time.Second, CompileTimeout: 2 * time.Minute}
}

// A plugin is what is being checked.
type plugin struct {
	Options
	// dir has no symbolic links, like the paths that esbuild gives.
	dir      string
	manifest manifest.Manifest
	// entries holds a file name for each side that there is.
	entries  map[string]string
	versions versions

	icons     func() iconList
	evaluator func() (string, error)
}

func open(dir string, options Options, hostVersion string) (*plugin, error) {
	dir, _ = filepath.Abs(dir)
	real, _ := filepath.EvalSymlinks(dir)
	p := &plugin{Options: options, dir: cmp.Or(real, dir), entries: map[string]string{}}
	var err error
	if p.manifest, err = manifest.Read(p.dir); err != nil {
		return nil, err
	}
	for _, side := range []string{client, server} {
		if name := manifest.Entry(p.dir, side); name != "" {
			p.entries[side] = name
		}
	}
	p.versions = chooseVersions(p.manifest.Requires, hostVersion)
	p.icons = sync.OnceValue(p.findIcons)
	p.evaluator = sync.OnceValues(func() (string, error) { return link("evaluate", esbuild.ES2022) })
	return p, nil
}

func (p *plugin) sides() []string {
	return slices.DeleteFunc([]string{client, server}, func(side string) bool { return p.entries[side] == "" })
}

// start begins some work, and returns a function that waits for its result.
func start[T any](work func() T) func() T {
	result := sync.OnceValue(work)
	go result()
	return result
}

// bySide does some work for the two sides at once.
func bySide[T any](p *plugin, work func(side string) T) map[string]T {
	waits, results := map[string]func() T{}, map[string]T{}
	for _, side := range p.sides() {
		waits[side] = start(func() T { return work(side) })
	}
	for side, wait := range waits {
		results[side] = wait()
	}
	return results
}

// Run checks the plugin in a folder. The report means nothing if ctx has ended.
func Run(ctx context.Context, dir string, options Options) Report {
	p, err := open(dir, options, cmp.Or(options.Host, &Host{}).Version)
	if err != nil {
		return Report{{ID: "manifest", Status: Fail, Message: err.Error()}}
	}
	if len(p.entries) == 0 {
		return Report{p.manifestRow()}
	}
	go func() { _, _ = p.evaluator() }()
	own := bySide(p, p.compile)
	uses := start(func() []use { return p.uses(p.graph(), own) })
	hostRow, bundles := p.compileWithHost(ctx, own)
	compileRows := []Row{hostRow}
	if bundles == nil {
		bundles, compileRows = own, append(compileRows, approxRow(p.sides(), own))
	}
	head := start(func() Report {
		return append(Report{p.manifestRow(), p.importsRow(uses()), p.dependenciesRow(uses())}, compileRows...)
	})
	if compileRows[len(compileRows)-1].Status == Fail {
		return head()
	}

	hermes := func() []Row { return nil }
	if bundles[client] != nil {
		hermes = start(func() []Row { return p.hermesRows(ctx, bundles[client]) })
	}
	outcomes := bySide(p, func(side string) *evaluation { return p.evaluate(ctx, bundles[side]) })
	report := head()
	for _, side := range p.sides() {
		report = append(report, p.requiresRow(bundles[side], uses(), outcomes[side]))
	}
	for _, side := range slices.Backward(p.sides()) {
		report = append(report, p.evalRow(bundles[side], outcomes[side]))
	}
	if bundles[client] != nil {
		report = append(append(report, hermes()...), p.iconsRow(bundles[client], own[client], outcomes[client]))
	}
	return append(report, p.sizeRow(bundles, outcomes[server]))
}

func (p *plugin) manifestRow() Row {
	var f findings
	m := p.manifest
	place := func(key string) string { return manifest.Locate(p.dir, manifest.File, key) }
	for _, problem := range m.Problems {
		f.fail(place(problem.Key), "%s", problem.Message)
	}
	if admitted, err := manifest.ParseRange(m.Requires); err == nil && admitted.Lowest(firstVersion) == "" {
		f.fail(place("requirements"), "requirements.paseo %q admits no Paseo from %s on", m.Requires, firstVersion)
	}
	if manifest.IsAssetPath(m.Icon) && !exists(filepath.Join(p.dir, m.Icon)) {
		f.fail(place("icon"), "icon %s does not exist", m.Icon)
	}
	if len(p.entries) == 0 {
		why := "Plugin entry points are missing"
		if exists(filepath.Join(p.dir, "index.ts")) || exists(filepath.Join(p.dir, "index.tsx")) {
			why = "This plugin was made for an older version of Paseo"
		}
		f.fail("", "%s: it needs index.client.ts(x), index.server.ts(x), or both", why)
	}
	for _, problem := range m.OlderProblems() {
		if !slices.Contains(m.Problems, problem) {
			f.warn(place(problem.Key), "%s", problem.Message)
		}
	}
	if !m.AdmitsStrictPaseo() {
		for _, key := range m.UnknownKeys() {
			f.warn(place(key), "unknown key %q, which Paseo ignores", key)
		}
	}
	return f.row("manifest", fmt.Sprintf("%s, requires paseo %s", m.ID, m.Requires))
}
