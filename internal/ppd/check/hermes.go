package check

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/node"
)

const hermesLimit = 2 * time.Minute

// FindHermes returns the path of "hermesc" or "hermes" for the plugin in dir, or "". The host can be nil.
func FindHermes(env guard.Env, program, dir string, host *Host) string {
	if named := env[strings.ToUpper(program)]; named != "" && exists(named) {
		named, _ = filepath.Abs(named)
		return named
	}
	// Hermes is published for these alone.
	platform := map[string]string{"darwin/arm64": "osx-bin", "darwin/amd64": "osx-bin", "linux/amd64": "linux64-bin"}[runtime.GOOS+"/"+runtime.GOARCH]
	roots := []string{dir}
	if host != nil && host.kind == checkout {
		roots = append(roots, filepath.Join(host.Root, "packages/app"))
	}
	for _, root := range roots {
		for _, pkg := range []string{"react-native/sdks/hermesc", "hermes-compiler/hermesc", "hermes-engine-cli"} {
			if path := findInstalled(root, filepath.Join(pkg, platform, program)); path != "" && platform != "" {
				return path
			}
		}
	}
	return ""
}

// hermesRows judges the client as a phone would, which evaluates it from source.
func (p *plugin) hermesRows(ctx context.Context, b *bundle) []Row {
	const id = "hermes-class"
	var f findings
	if strings.Contains(b.code, "class") {
		for _, message := range esbuild.Transform(b.code, esbuild.TransformOptions{Supported: map[string]bool{"class": false}}).Errors {
			if where := message.Location; where != nil && strings.Contains(message.Text, "class") {
				f.fail(cmp.Or(b.placeAt(where.Line, where.Column+1), fmt.Sprint("line ", where.Line, " of the bundle")), "class syntax")
			}
		}
	}
	if len(f.failures) > 0 && !b.byPaseo && p.versions.client.has(loweredClasses) {
		why := "Paseo " + p.versions.client.Name + " lowers classes with Babel, which the approximation does not; use --paseo-source or the app"
		return []Row{
			{ID: id, Status: Pass, Message: "Paseo " + p.versions.client.Name + " lowers the client's classes"},
			{ID: "hermes-parse", Status: Skip, Message: why}, {ID: "hermes-vm", Status: Skip, Message: why},
		}
	}
	const headline = `the client bundle has class syntax, which crashes on phones (Hermes); use functions, or require Paseo ">=0.15.0"`
	return []Row{f.headed(id, "no class syntax in the client bundle", headline), p.hermesParse(ctx, b), p.hermesVM(ctx, b)}
}

// runHermes runs a program on code, which it calls bundleName.
func (p *plugin) runHermes(ctx context.Context, program, code string, flags ...string) (node.Output, error) {
	dir, err := os.MkdirTemp("", "paddock-hermes-")
	if err != nil {
		return node.Output{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.WriteFile(filepath.Join(dir, bundleName), []byte(code), 0o600); err != nil {
		return node.Output{}, err
	}
	// Without -w, each use of a global such as setTimeout draws a warning.
	return node.Runtime{Bin: program, Env: p.Env}.Exec(ctx, node.Script{Dir: dir, Limit: hermesLimit}, append(flags, "-w", bundleName)...)
}

func (p *plugin) hermesParse(ctx context.Context, b *bundle) Row {
	const id = "hermes-parse"
	program := FindHermes(p.Env, "hermesc", p.dir, p.Host)
	if program == "" {
		return Row{ID: id, Status: Skip, Message: "hermesc not found (install react-native as a devDependency, or set HERMESC)"}
	}
	var f findings
	output, err := p.runHermes(ctx, program, b.code, "-emit-binary", "-out", "bundle.hbc")
	for line := range strings.Lines(string(output.Stderr)) {
		if _, text, found := strings.Cut(line, ": error: "); found {
			f.fail(b.placeOfStack(line), "%s", strings.TrimSpace(text))
		}
	}
	if len(f.failures) == 0 && (err != nil || len(output.Stderr) > 0) {
		f.fail("", "%s", cmp.Or(strings.TrimSpace(string(output.Stderr)), fmt.Sprint(err)))
	}
	return f.headed(id, "hermesc compiles the client bundle", "hermesc rejected the client bundle")
}

func (p *plugin) hermesVM(ctx context.Context, b *bundle) Row {
	const id = "hermes-vm"
	program := FindHermes(p.Env, "hermes", p.dir, p.Host)
	if program == "" {
		return Row{ID: id, Status: Skip, Message: "Hermes VM not found (react-native ships it for macOS; or set HERMES)"}
	}
	source, err := link("hermes", esbuild.ES2017)
	if err != nil {
		return Row{ID: id, Status: Skip, Message: err.Error()}
	}
	input, _ := json.Marshal(map[string]any{"bundle": b.code, "version": p.versions.latest, "hostModules": hostModules(client), "stubbed": b.stubbed})
	ctx, cancel := context.WithTimeout(ctx, p.EvalTimeout)
	defer cancel()
	output, err := p.runHermes(ctx, program, fmt.Sprintf("(function(input) {\n%s\n})(%s);", source, input))
	var answer struct {
		Loaded     bool
		Registered []string
		Thrown     note
		Doubt      string
	}
	var f findings
	_, printed, _ := strings.Cut(string(output.Stdout), "\npaddock:")
	switch crashed := json.NewDecoder(strings.NewReader(printed)).Decode(&answer) != nil; {
	case crashed && ctx.Err() != nil:
		f.fail("", "the Hermes VM did not finish within %s", p.EvalTimeout)
	case crashed:
		f.fail("", "the Hermes VM crashed: %v", cmp.Or(err, fmt.Errorf("%s printed no result", program)))
	case answer.Thrown.Text == "":
	case answer.Loaded || answer.Doubt != "":
		f.warn(b.placeOfStack(answer.Thrown.Stack), "the client threw on Hermes, perhaps because of a stub: %s", answer.Thrown.Text)
	default:
		f.fail(b.placeOfStack(answer.Thrown.Stack), "Hermes cannot evaluate the bundle: %s", answer.Thrown.Text)
	}
	return f.row(id, "Hermes VM evaluated the bundle and ran the contribution ("+listOrNone(answer.Registered)+")")
}
