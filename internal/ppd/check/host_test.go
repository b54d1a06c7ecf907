package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/node"
)

// standIn makes a folder that is both a checkout and an app, with one edit to Paseo's modules.
func standIn(t *testing.T, old, edited string) string {
	root := t.TempDir()
	archive, err := txtar.ParseFile("testdata/paseo.txtar")
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(root, modulesInCheckout), 0o700))
	for _, file := range archive.Files {
		name, isModule := strings.CutSuffix(file.Name, ".module.ts")
		if !isModule {
			write(t, root, name, string(file.Data))
			continue
		}
		code, err := node.Strip(strings.Replace(string(file.Data), old, edited, 1))
		must(t, err)
		inApp := filepath.Join(modulesInApp, name+".js")
		write(t, root, inApp, string(code))
		// Node follows the link, and so needs no tsx.
		must(t, os.Symlink(filepath.Join(root, inApp), filepath.Join(root, modulesInCheckout, name+".ts")))
	}
	return root
}

func TestWithPaseosCompiler(t *testing.T) {
	const plainServer = `export default function f(s) { s.handle({ name: "a.b" }, f); return () => {} }`
	for name, c := range map[string]struct {
		app               bool
		old, edited, icon string
		server            string
		want              []string
	}{
		"checkout": {icon: "Hand", want: []string{
			"PASS paseo-compile Paseo 0.13.0-beta.2 checkout", "PASS server-eval Paseo's evaluator ran", "PASS server-eval RPCs: a.b",
			"PASS lucide-icons Lucide icons of the Paseo", "PASS client-requires (zod)",
		}},
		"app": {app: true, icon: "Icon", want: []string{
			"PASS paseo-compile Paseo 0.12.0 app", "FAIL client-eval Unknown Lucide icon: Icon", "FAIL lucide-icons Icon",
		}},
		"no icons": {want: []string{"WARN lucide-icons expected node_modules/lucide-react-native"}},
		"moved internals": {app: true, old: "compilePlugin", edited: "build", want: []string{
			"FAIL paseo-compile compiler.js to export the function compilePlugin", "FAIL paseo-compile no fault of the plugin", "PASS approx-compile",
		}},
		"another result": {app: true, old: "clientBundle:", edited: "client:", want: []string{"FAIL paseo-compile to return clientBundle"}},
		"manifest error": {app: true, old: "return dir", edited: `throw new Error("bad key")`, want: []string{"FAIL paseo-compile Paseo manifest failed: bad key"}},
		"compile error":  {app: true, server: "// refuse\n" + plainServer, want: []string{"FAIL paseo-compile Paseo compile failed: index.server.ts:1:4: refused"}},
		"timeout":        {app: true, old: "return dir", edited: "for (;;);", want: []string{"FAIL paseo-compile within 1s"}},
		"an empty home":  {app: true, old: "return dir", edited: `if (!process.env.HOME.includes("paddock-check-")) throw new Error("in the user's home")`, want: []string{"PASS paseo-compile"}},
		"no cleanup":     {app: true, server: "export default function f() {}", want: []string{"FAIL server-eval must return a cleanup"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, root, options := t.TempDir(), standIn(t, c.old, c.edited), testOptions(t)
			options.Env[map[bool]string{true: "PASEO_APP", false: "PASEO_SOURCE"}[c.app]] = root
			if c.icon == "" {
				c.icon = "Hand"
			} else if !c.app {
				linkPackage(t, root, "lucide-react-native")
			}
			if c.server == "" {
				c.server = plainServer
			}
			if name == "timeout" {
				options.CompileTimeout = time.Second
			}
			write(t, dir, "paseo-plugin.json", manifestFor(">=0.11.2"))
			write(t, dir, "index.server.ts", c.server)
			write(t, dir, "index.client.ts", `export default function f(c) { require("zod"); return c.addSettingsScreen({ id: "a", title: "A", icon: "`+c.icon+`" }) }`)
			options.Host, _, _ = FindHost(options.Env, "", "")
			expect(t, Run(t.Context(), dir, options), c.want...)
		})
	}
}

func TestFindHost(t *testing.T) {
	root, empty := standIn(t, "", ""), t.TempDir()
	if host, warnings, err := FindHost(guard.Env{"PASEO_SOURCE": empty, "PASEO_APP": root}, "", ""); err != nil || host.kind != app || len(warnings) != 1 {
		t.Errorf("a bad variable gave %v, %q, %v", host, warnings, err)
	}
	if host, _, err := FindHost(guard.Env{"PASEO_SOURCE": root}, "", root); err != nil || host.kind != app {
		t.Errorf("a flag lost to a variable: %v, %v", host, err)
	}
	if _, _, err := FindHost(guard.Env{"PASEO_APP": root}, empty, ""); err == nil {
		t.Error("a bad flag gave no error")
	}
}

func TestTheCompilerBesideACLIFromNPM(t *testing.T) {
	dir, prefix, options := t.TempDir(), t.TempDir(), testOptions(t)
	const cli, server = "node_modules/@getpaseo/cli/", "node_modules/@getpaseo/cli/node_modules/@getpaseo/server/"
	write(t, prefix, cli+"bin/paseo", "")
	write(t, prefix, server+"package.json", `{"type": "module", "version": "0.5.0"}`)
	must(t, os.CopyFS(filepath.Join(prefix, server, modulesInServer), os.DirFS(filepath.Join(standIn(t, "", ""), modulesInApp))))
	options.Env["PASEO_BIN"] = filepath.Join(prefix, "paseo")
	must(t, os.Symlink(filepath.Join(prefix, cli, "bin/paseo"), options.Env["PASEO_BIN"]))
	if host, _, _ := FindHost(options.Env, "", ""); host != nil && host.kind == npmPackage {
		t.Errorf("%s is too old to be used", host)
	}

	write(t, prefix, server+"package.json", `{"type": "module", "version": "0.14.1"}`)
	write(t, dir, "paseo-plugin.json", manifestFor(">=0.11.2"))
	write(t, dir, "index.server.ts", `export default function f() { return () => {} }`)
	write(t, dir, "index.client.ts", `export default function f(c) { return c.addSettingsScreen({ id: "a", title: "A", icon: "Hand" }) }`)
	options.Host, _, _ = FindHost(options.Env, "", "")
	expect(t, Run(t.Context(), dir, options), "PASS paseo-compile Paseo 0.14.1 npm package", "PASS server-eval Paseo's evaluator ran", "PASS lucide-icons")
}
