package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/manifest"
	"github.com/paddock-run/paddock/internal/ppd/node"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
)

const (
	modulesInCheckout = "packages/server/src/server/plugins"
	modulesInServer   = "dist/server/server/plugins"
	modulesInApp      = "Contents/Resources/app.asar/node_modules/@getpaseo/server/" + modulesInServer
)

// A hostKind is a way in which Paseo is installed.
type hostKind string

const (
	app        hostKind = "app"
	checkout   hostKind = "checkout"
	npmPackage hostKind = "npm package"
)

// A Host is a copy of Paseo whose compiler can be used: the desktop app, a checkout of its source, or its server from npm.
type Host struct {
	Root, Version string
	kind          hostKind
	runtime       node.Runtime
}

func (h *Host) String() string {
	return fmt.Sprintf("Paseo %s %s (%s)", cmp.Or(h.Version, "(unknown version)"), h.kind, h.Root)
}

func (h *Host) module(name string) string {
	switch h.kind {
	case app:
		return filepath.Join(h.Root, modulesInApp, name+".js")
	case npmPackage:
		return filepath.Join(h.Root, modulesInServer, name+".js")
	default:
		return filepath.Join(h.Root, modulesInCheckout, name+".ts")
	}
}

// FindHost returns nil if there is none. A bad source or app is an error, and a bad variable only a warning.
func FindHost(env guard.Env, source, appRoot string) (host *Host, warnings []string, err error) {
	if source != "" {
		host, err = checkoutAt(env, source)
	}
	if appRoot != "" {
		named, appErr := appAt(env, appRoot)
		host, err = cmp.Or(host, named), errors.Join(err, appErr)
	}
	if host != nil || err != nil {
		return host, nil, err
	}
	for _, variable := range []struct {
		name string
		open func(guard.Env, string) (*Host, error)
	}{{"PASEO_SOURCE", checkoutAt}, {"PASEO_APP", appAt}} {
		if env[variable.name] == "" {
			continue
		}
		if host, err = variable.open(env, env[variable.name]); err == nil {
			return host, warnings, nil
		}
		warnings = append(warnings, fmt.Sprintf("%s: %v", variable.name, err))
	}
	cli, _ := paseo.Find(env, "")
	if host := packageBeside(env, cli); host != nil {
		return host, warnings, nil
	}
	for _, root := range []string{paseo.AppOf(cli), "/Applications/Paseo.app", filepath.Join(env["HOME"], "Applications/Paseo.app")} {
		if host, err := appAt(env, root); root != "" && err == nil {
			return host, warnings, nil
		}
	}
	return nil, warnings, nil
}

// packageBeside returns the server that a CLI from npm brings, or nil. Nobody asked for it, so one that cannot be used is passed over.
func packageBeside(env guard.Env, cli string) *Host {
	root := paseo.ServerOf(cli)
	runtime, err := node.Find(env)
	if root == "" || err != nil {
		return nil
	}
	pkg, _ := manifest.ReadPackage(root)
	h := &Host{Root: root, Version: pkg.Version, kind: npmPackage, runtime: runtime}
	if manifest.Compare(h.Version, firstVersion) < 0 || !exists(h.module("compiler")) || !exists(h.module("bundle-evaluator")) {
		return nil
	}
	return h
}

func checkoutAt(env guard.Env, root string) (*Host, error) {
	root, _ = filepath.Abs(root)
	h := &Host{Root: root, kind: checkout, runtime: node.Runtime{Bin: filepath.Join(root, "node_modules/.bin/tsx"), Env: env}}
	if !exists(h.module("compiler")) || !exists(h.runtime.Bin) {
		return nil, fmt.Errorf("%s is not a usable Paseo checkout: it needs %s/compiler.ts and node_modules/.bin/tsx (run npm ci there)", root, modulesInCheckout)
	}
	pkg, _ := manifest.ReadPackage(filepath.Join(root, "packages/app"))
	h.Version = pkg.Version
	// Between releases, the source is ahead of its version number.
	evaluator, _ := os.ReadFile(filepath.Join(root, "packages/app/src/plugins/evaluate.ts"))
	for feature, since := range features() {
		if method, ok := strings.CutPrefix(feature, "client.add"); ok && strings.Contains(string(evaluator), "add"+method+"(") && manifest.Compare(h.Version, since) < 0 {
			h.Version = since
		}
	}
	return h, nil
}

func appAt(env guard.Env, root string) (*Host, error) {
	root, _ = filepath.Abs(root)
	h := &Host{Root: root, kind: app, runtime: node.OfApp(env, root)}
	if !exists(filepath.Join(root, "Contents/Resources/app.asar")) || !exists(h.runtime.Bin) {
		return nil, fmt.Errorf("%s is not a Paseo desktop app: it needs Contents/Resources/app.asar and the Paseo Helper", root)
	}
	plist, _ := os.ReadFile(filepath.Join(root, "Contents/Info.plist"))
	if match := regexp.MustCompile(`<key>CFBundleShortVersionString</key>\s*<string>([^<]+)`).FindSubmatch(plist); match != nil {
		h.Version = string(match[1])
	}
	return h, nil
}

// compileWithHost returns no bundles unless the row passes. own are the bundles that esbuild made here.
func (p *plugin) compileWithHost(ctx context.Context, own map[string]*bundle) (Row, map[string]*bundle) {
	const id = "paseo-compile"
	if p.Host == nil {
		why := "there is no Paseo app or npm package, and PASEO_SOURCE names no checkout"
		if p.Approx {
			why = "--approx turns Paseo's own compiler off"
		}
		return Row{ID: id, Status: Skip, Message: "APPROXIMATION: " + why + "; the rows below use esbuild and a copy of Paseo's rules"}, nil
	}
	entries := map[string]any{client: nil, server: nil}
	for side, name := range p.entries {
		entries[side] = filepath.Join(p.dir, name)
	}
	var answer struct {
		Bundles map[string]string
		Stage   string
		Errors  []struct {
			Text     string
			Location *esbuild.Location
		}
	}
	source, err := link("compile", esbuild.ES2022)
	if err == nil {
		modules := map[string]string{"manifest": p.Host.module("manifest"), "compiler": p.Host.module("compiler"), "evaluator": p.Host.module("bundle-evaluator")}
		err = job{p.Host.runtime, source, p.Host.Root, p.CompileTimeout}.run(ctx, map[string]any{"dir": p.dir, "entries": entries, "modules": modules}, &answer)
	}
	var details []string
	for _, e := range answer.Errors {
		if where := e.Location; where != nil {
			if !filepath.IsAbs(where.File) {
				where.File = filepath.Join(p.Host.Root, where.File)
			}
			where.File = p.relative(where.File)
		}
		details = append(details, at(placeOf(e.Location), e.Text))
	}
	switch {
	case errors.Is(err, node.ErrTimeout):
		return Row{ID: id, Status: Fail, Message: fmt.Sprintf("the %s did not compile the plugin within %s; --compile-timeout gives it longer", p.Host, p.CompileTimeout)}, nil
	case err != nil:
		details = []string{err.Error()}
		fallthrough
	case answer.Stage == "load":
		details = append(capped(details), "this is no fault of the plugin: paddock follows Paseo "+paseo.KnownVersion+"; use --approx, or another --paseo-source")
		return Row{id, Fail, "could not load Paseo's plugin compiler from the " + p.Host.String(), details}, nil
	case len(details) > 0:
		row := Row{id, Fail, fmt.Sprintf("Paseo %s failed: %s", answer.Stage, details[0]), capped(details[1:])}
		for _, b := range own {
			if len(b.stubbed) > 0 && answer.Stage == "compile" && len(p.manifest.Build) > 0 {
				row.Status = Warn
			}
		}
		return row, nil
	}
	bundles := map[string]*bundle{}
	for side, replica := range own {
		b := &bundle{side: side, code: answer.Bundles[side], byPaseo: true}
		b.requires = requiresOf(b.code)
		// Paseo makes no source map. Ours fits while its output has the same lines.
		if strings.Count(b.code, "\n") == strings.Count(replica.code, "\n") {
			b.sourceMap = replica.sourceMap
		}
		bundles[side] = b
	}
	row := Row{ID: id, Status: Pass, Message: "compilePlugin of the " + p.Host.String() + " accepted the plugin"}
	if p.versions.client.Name != p.Host.Version {
		row.Details = []string{fmt.Sprintf("%q does not admit this Paseo, so the rules are those of %s", p.manifest.Requires, p.versions.client.Name)}
	}
	return row, bundles
}
