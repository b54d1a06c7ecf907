package check

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// An edge is one import in the plugin's own source.
type edge struct {
	// from and to are paths from the plugin's root; to is "" if nothing is there.
	from, to         string
	specifier, place string
	typeOnly         bool
	// isCall is true of require() and import(), which a try can guard.
	isCall bool
}

// typeMark starts the specifier of a type-only import, on its way through esbuild.
const typeMark = "type-only:"

// keepImports rewrites each import as one for its side effects, which esbuild cannot erase. No place moves.
// A match inside a comment or a string stays inside it, so it is esbuild that decides what an import is.
func keepImports(statement *regexp.Regexp, source string) string {
	return statement.ReplaceAllStringFunc(source, func(match string) string {
		kept := []byte(match)
		for i := range len(kept) - 1 {
			if kept[i] != '\n' {
				kept[i] = ' '
			}
		}
		copy(kept, "import")
		if statement.FindStringSubmatch(match)[1] != "" || bindsOnlyTypes(match) {
			return string(kept) + typeMark
		}
		return string(kept)
	})
}

var (
	comment = lazy.Regexp(`//.*|(?s:/\*.*?\*/)`)
	// In `{ type as x }`, type is a name like any other.
	typeBindings = lazy.Regexp(`^\w+\s*\{(\s*type\s+[\w$]+(\s+as\s+[\w$]+)?\s*,?)+\s*\}`)
)

// bindsOnlyTypes is true of `import { type A, type B } from`, which Paseo treats as `import type`.
func bindsOnlyTypes(statement string) bool {
	return typeBindings().MatchString(comment().ReplaceAllString(statement, " "))
}

// reentry marks a resolution that a plugin asks for itself.
type reentry struct{}

func resolve(build esbuild.PluginBuild, args esbuild.OnResolveArgs, specifier string) esbuild.ResolveResult {
	return build.Resolve(specifier, esbuild.ResolveOptions{Importer: args.Importer, ResolveDir: args.ResolveDir, Kind: args.Kind, PluginData: reentry{}})
}

// graph returns the imports of each file that an entry reaches, with the type-only and unused ones, as Paseo judges those too.
func (p *plugin) graph() map[string][]edge {
	statement := regexp.MustCompile(`\b(?:import|export)(\s+type\b)?\s*(?:(?:[\w$]+\s*,\s*)?(?:\{[^{}]*\}|\*(?:\s*as\s+[\w$]+)?)|\s[\w$]+)\s*from\s*["']`)
	setup := func(build esbuild.PluginBuild) {
		build.OnLoad(esbuild.OnLoadOptions{Filter: `\.[cm]?tsx?$`}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			source, err := os.ReadFile(args.Path)
			return esbuild.OnLoadResult{Contents: new(keepImports(statement, string(source))), Loader: esbuild.LoaderDefault}, err
		})
		build.OnResolve(esbuild.OnResolveOptions{Filter: "."}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			if args.Kind == esbuild.ResolveEntryPoint || args.PluginData != nil {
				return esbuild.OnResolveResult{}, nil
			}
			e := p.follow(build, args)
			// A warning is how esbuild tells the place of an import.
			result := esbuild.OnResolveResult{External: true, Warnings: []esbuild.Message{{Text: args.Path, Detail: e}}}
			if e.isOwn() && slices.Contains(strings.Fields(".ts .tsx .mts .cts .js .jsx .mjs .cjs"), filepath.Ext(e.to)) {
				result.Path, result.External = filepath.Join(p.dir, e.to), false
			}
			return result, nil
		})
	}
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: slices.Collect(maps.Values(p.entries)), AbsWorkingDir: p.dir, Outdir: "unwritten", Bundle: true,
		Platform: esbuild.PlatformNode, JSX: esbuild.JSXPreserve, Plugins: []esbuild.Plugin{{Name: "graph", Setup: setup}},
	})
	edges := map[string][]edge{}
	for _, message := range result.Warnings {
		if e, ok := message.Detail.(edge); ok {
			e.place = cmp.Or(placeOf(message.Location), e.from)
			edges[e.from] = append(edges[e.from], e)
		}
	}
	return edges
}

func (p *plugin) follow(build esbuild.PluginBuild, args esbuild.OnResolveArgs) edge {
	e := edge{from: p.relative(args.Importer), isCall: args.Kind != esbuild.ResolveJSImportStatement}
	e.specifier, e.typeOnly = strings.CutPrefix(args.Path, typeMark)
	if isBuiltin(e.specifier) || isHostPackage(packageOf(e.specifier)) {
		return e
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(e.specifier, ".js"), ".mjs")
	for _, candidate := range []string{e.specifier, stem + ".d.ts", stem + ".d.mts", stem + "/index.d.ts"} {
		if found := resolve(build, args, candidate); filepath.IsAbs(found.Path) {
			e.to = p.relative(found.Path)
			break
		}
	}
	return e
}

// isOwn reports whether the import leads to a file in one of the plugin's three folders, or to an entry.
func (e edge) isOwn() bool {
	return e.to != "" && locationOf(e.to) != dependency && locationOf(e.to) != elsewhere
}

func (p *plugin) relative(path string) string {
	relative, _ := filepath.Rel(p.dir, path)
	return cmp.Or(relative, path)
}

// placeOf counts columns from 1.
func placeOf(location *esbuild.Location) string {
	if location == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", location.File, location.Line, location.Column+1)
}

// A use is an import, and the side whose rules it must keep.
type use struct {
	edge
	owner string
	// atRunTime is false if the compiler erases it.
	atRunTime bool
}

// uses walks the graph from each entry, and not past a boundary.
func (p *plugin) uses(graph map[string][]edge, builds map[string]*bundle) (uses []use) {
	seen := map[string]bool{}
	var walk func(file string)
	walk = func(file string) {
		if seen[file] {
			return
		}
		seen[file] = true
		owner := locationOf(file)
		for _, e := range graph[file] {
			u := use{edge: e, owner: owner}
			for _, b := range builds {
				u.atRunTime = u.atRunTime || !e.typeOnly && b.imported[[2]string{e.from, e.specifier}]
			}
			uses = append(uses, u)
			if location := locationOf(e.to); location == owner || location == shared {
				walk(e.to)
			}
		}
	}
	for _, side := range p.sides() {
		walk(p.entries[side])
	}
	return uses
}
