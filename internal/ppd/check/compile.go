package check

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// compile builds one side with Paseo's options. A module that the manifest's build would bring is left to a stub.
func (p *plugin) compile(side string) *bundle {
	b := &bundle{side: side, imported: map[[2]string]bool{}}
	options := esbuild.BuildOptions{
		EntryPoints: []string{"./" + p.entries[side]}, AbsWorkingDir: p.dir, Outfile: "bundle.js",
		Bundle: true, Format: esbuild.FormatCommonJS, JSX: esbuild.JSXAutomatic, TreeShaking: esbuild.TreeShakingTrue,
		External: hostModules(side), Metafile: true, Sourcemap: esbuild.SourceMapExternal, SourcesContent: esbuild.SourcesContentExclude,
		Platform: esbuild.PlatformNode, Engines: []esbuild.Engine{{Name: esbuild.EngineNode, Version: "20"}},
		Plugins: []esbuild.Plugin{{Name: "paseo", Setup: func(build esbuild.PluginBuild) { p.watchImports(build, b) }}},
	}
	if side == client {
		options.Platform, options.Engines, options.Target = esbuild.PlatformNeutral, nil, esbuild.ES2020
		options.MainFields, options.Supported = []string{"module", "main"}, map[string]bool{"async-await": false}
	}
	// Which release began to load these is not certain, so the newest that the plugin admits decides.
	if p.versions.server.has(svgFiles) {
		options.Loader = map[string]esbuild.Loader{".svg": esbuild.LoaderText}
	}
	result := esbuild.Build(options)
	for _, message := range result.Errors {
		b.errors = append(b.errors, at(placeOf(message.Location), message.Text))
	}
	for _, file := range result.OutputFiles {
		switch filepath.Base(file.Path) {
		case "bundle.js":
			b.code = wrap(string(file.Contents))
		case "bundle.js.map":
			b.sourceMap = file.Contents
		}
	}
	slices.Sort(b.stubbed)
	b.requires = externals(result)
	return b
}

func (p *plugin) watchImports(build esbuild.PluginBuild, b *bundle) {
	var mu sync.Mutex
	build.OnResolve(esbuild.OnResolveOptions{Filter: "."}, func(args esbuild.OnResolveArgs) (result esbuild.OnResolveResult, _ error) {
		if args.Kind == esbuild.ResolveEntryPoint || args.PluginData != nil {
			return result, nil
		}
		from, name := p.relative(args.Importer), packageOf(args.Path)
		comesLater := false
		switch kind := barredAs(args.Path, b.side); {
		case p.mayBeNewSDK(args.Path):
			result.External = true
		case kind != "":
			result.Errors = []esbuild.Message{{Text: barredMessage(kind, b.side, args.Path)}}
		case locationOf(from) == dependency || isHostPackage(name) || isBuiltin(args.Path):
		case name == "":
			comesLater = p.generatesFiles()
		default:
			declared, _ := p.declares(from, name)
			comesLater = declared && findInstalled(args.ResolveDir, name) == ""
		}
		comesLater = comesLater && len(resolve(build, args, args.Path).Errors) > 0
		mu.Lock()
		defer mu.Unlock()
		b.imported[[2]string{from, args.Path}] = true
		if result.External = result.External || comesLater; result.External {
			b.stubbed = appendNew(b.stubbed, args.Path)
		}
		return result, nil
	})
}

// externals lists the modules that a build left to be required.
func externals(result esbuild.BuildResult) (names []string) {
	var metafile struct {
		Outputs map[string]struct{ Imports []struct{ Path string } }
	}
	_ = json.Unmarshal([]byte(result.Metafile), &metafile)
	for _, output := range metafile.Outputs {
		for _, module := range output.Imports {
			names = appendNew(names, module.Path)
		}
	}
	slices.Sort(names)
	return names
}

// requiresOf parses a bundle that Paseo made.
func requiresOf(code string) []string {
	// Inside the wrapper, require is a parameter like any other.
	source := strings.Replace(code, "(function(require)", "exports.factory = (function()", 1)
	return externals(esbuild.Build(esbuild.BuildOptions{
		Stdin: &esbuild.StdinOptions{Contents: source}, Bundle: true, Metafile: true, External: []string{"*"}, Platform: esbuild.PlatformNode,
	}))
}

func approxRow(sides []string, builds map[string]*bundle) Row {
	var f findings
	var stubbed []string
	for _, side := range sides {
		for _, problem := range builds[side].errors {
			f.fail("", "%s", problem)
		}
		for _, name := range builds[side].stubbed {
			stubbed = appendNew(stubbed, name)
		}
	}
	if len(stubbed) > 0 {
		f.warn("", "APPROXIMATION: compiled with stubs for what is not here: %s; run the plugin's build or `npm install`, then check again", listOrNone(stubbed))
	}
	return f.row("approx-compile", "APPROXIMATION: esbuild with Paseo's build options compiled "+strings.Join(sides, " and "))
}
