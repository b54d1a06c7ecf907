package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/spec"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

// folder writes pairs of a name and a text into a new checkout.
func folder(t *testing.T, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	pairs = append(pairs, ".git", "")
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(pairs[i+1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func parse(t failer, text string) *spec.Project {
	t.Helper()
	project, diagnostics := spec.Parse("paddock.yaml", []byte(text))
	if project == nil {
		t.Fatalf("%v\n%s", diagnostics, text)
	}
	return project
}

func convert(t failer, dir, name string) Result {
	t.Helper()
	result, err := Convert([]string{filepath.Join(dir, name)}, Options{OutputDir: dir})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return result
}

// expect converts the first of files, and compares its meaning and the lines of its notes.
func expect(t *testing.T, files []string, want string, noteLines ...int) {
	t.Helper()
	result := convert(t, folder(t, files...), files[0])
	got, _ := json.Marshal(parse(t, string(result.Text)))
	wanted, _ := json.Marshal(parse(t, want))
	if string(got) != string(wanted) {
		t.Errorf("got\n%s\nwant the meaning of\n%s", result.Text, want)
	}
	var lines []int
	for _, note := range result.Notes {
		lines = append(lines, note.Line)
		if note.File = filepath.Base(note.File); !strings.Contains(string(result.Text), note.String()) {
			t.Errorf("the file lacks the note %v", note)
		}
	}
	if !reflect.DeepEqual(lines, noteLines) {
		t.Errorf("notes %v, want them on lines %v", result.Notes, noteLines)
	}
}

func TestProcfile(t *testing.T) {
	expect(t, []string{"ops/anything", `release: ./migrate
api:serve -p $PORT # as typed
web: gunicorn app
admin: serve -p ${PORT:-3000}
watch:css: tailwind
env: source .venv/bin/activate && run
API: other
not an entry
empty:
own: PORT=9 serve
`, "ops/.env", "PORT=7000"}, `
env_file: [{path: ops/.env, required: false, format: foreman}]
processes:
  release: {command: ./migrate, repo: ops, once: true}
  api: {command: "serve -p $PORT # as typed", repo: ops, port: {prefer: 7100}, needs: [release]}
  web: {command: gunicorn app, stop: {target: tree}, repo: ops, env: {PORT: 7200}, needs: [release]}
  admin: {command: "serve -p ${PORT:-3000}", repo: ops, port: {prefer: 3000}, needs: [release]}
  watch-css: {command: tailwind, repo: ops, needs: [release]}
  env-2: {command: [bash, -c, "source .venv/bin/activate && run"], repo: ops, needs: [release]}
  API-2: {command: other, repo: ops, needs: [release]}
  own: {command: PORT=9 serve, repo: ops, needs: [release]}
`, 5, 6, 6, 7, 8, 9)
}

func TestEncodings(t *testing.T) {
	for _, source := range []string{"a: echo é\r\n", "processes:\r\n  a:\r\n    command: echo é\r\n    availability: {restart: on_failure, max_restarts: 5}\r\n"} {
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(source)
		for _, saved := range []string{source, "\ufeff" + source, little, big} {
			expect(t, []string{"source", saved}, "processes: {a: {command: echo é}}")
		}
	}
}

func TestPackageScripts(t *testing.T) {
	expect(t, []string{"app/package.json", `{"scripts": {
		"predev": "gen",
		"dev": "vite --port $PORT",
		"dev:api": "node api",
		"build": "vite build",
		"lint": "eslint .",
		"test": "echo \"Error: no test specified\" && exit 1"
	}}`, "pnpm-lock.yaml", ""}, `
processes:
  dev: {command: pnpm run dev, stop: {target: tree}, repo: app, port: {prefer: 3000}}
  dev-api: {command: "pnpm run dev:api", stop: {target: tree}, repo: app, enabled: false}
check: [{name: lint, run: pnpm run lint, dir: app}]
`, 4, 5, 7)
	for lockfile, manager := range map[string]string{"yarn.lock": "yarn", "bun.lock": "bun", "README": "npm"} {
		expect(t, []string{"package.json", `{"scripts": {"start": "x"}}`, lockfile, ""}, "processes: {start: {command: "+manager+" run start, stop: {target: tree}}}")
	}
	expect(t, []string{"package.json", `{"packageManager": "yarn@4.1.0", "scripts": {"start": "x"}}`, "package-lock.json", ""},
		"processes: {start: {command: yarn run start, stop: {target: tree}}}")
}

func TestCommandsKeepTheirText(t *testing.T) {
	dir := folder(t)
	pieces := strings.Split("a| |  |\n|\t|\r|'|\"|\\|#| #|: |:|- |-|$|${{|}}|{|[|]|,|&|*|!|%|@|`|>|?|~|null|no|1.10|0755|é|🙂|\u00a0|\u2028|\x1b|---|...|<<|=", "|")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(pieces, "|")), 1, 6).Draw(t, "pieces"), "")
		if strings.TrimSpace(text) == "" {
			t.Skip("no command")
		}
		source := fmt.Sprintf("disable_env_expansion: true\nprocesses:\n  a: {command: %q, environment: [%q]}\n", text, "V="+text)
		if err := os.WriteFile(filepath.Join(dir, "source"), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		result := convert(t, dir, "source")
		got := parse(t, string(result.Text)).Resource("a").Process
		script := got.Command.Shell
		if args := got.Command.Args; len(args) > 0 {
			script = args[2]
		}
		for _, template := range []spec.Template{script, got.Environment.Variables[0].Value} {
			if expanded, err := template.Expand(nil); err != nil || expanded != text {
				t.Fatalf("got %q (%v), want %q from\n%s", expanded, err, text, result.Text)
			}
		}
	})
}

func TestNeedsBash(t *testing.T) {
	for script, want := range map[string]bool{
		"[[ -f a ]] && b": true, "a &> log": true, "rm a.{b,c}": true, `echo "${A//a/b}"`: true, "set -o pipefail; a": true,
		"a 2>&1 && b": false, "mill '{a,b}'": false, `echo "source x" $((1+2)) ${A:-1,2}`: false, "open-source x": false, `grep 'a$' b`: false,
	} {
		if got := needsBash(script); got != want {
			t.Errorf("needsBash(%q) = %v", script, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	merges := "x-0: &m0 {a: b}\n"
	for i := 1; i < 40; i++ {
		merges += fmt.Sprintf("x-%d: &m%[1]d {<<: [*m%d, *m%[2]d]}\n", i, i-1)
	}
	for _, c := range []struct{ source, want string }{
		{strings.Repeat("#", maxBytes+1), "larger than 4 MiB"},
		{strings.Repeat("a: b\n", maxProcesses+1), "more than 5,000 processes"},
		{"processes:\n  a: {command: b, replicas: 99999999999}", "more than 5,000 processes"},
		{merges + "processes:\n  a: *m39", "too large"},
		{"processes:\n  a: &a {<<: *a}", "too large"},
		{"vars: &v {a: *v}\nprocesses:\n  a: {command: b}", "too large"},
		{"processes:\n  a: {command: '{{range 99999999}}0123456789{{end}}'}", "too large"},
		{"processes:\n  a: {command: b, depends_on: [a]}", "does not convert to a valid file"},
		{"processes:\n  a: b: c", "line 2"},
		{"a: b\nc: \xff", "source:2: this line is not UTF-8"},
		{"{\n\"scripts\": nope}", "source:2: invalid character"},
		{"# only a comment", "nothing to convert"},
	} {
		dir := folder(t, "source", c.source)
		if _, err := Convert([]string{filepath.Join(dir, "source")}, Options{OutputDir: dir}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.50q: got %v, want %q", c.source, err, c.want)
		}
	}
}

func TestSaveKeepsAFileThatExists(t *testing.T) {
	path := filepath.Join(folder(t, "paddock.yaml", "mine"), "paddock.yaml")
	err := Result{Text: []byte("new")}.Save(path, false)
	if text, _ := os.ReadFile(path); !errors.Is(err, fs.ErrExist) || string(text) != "mine" {
		t.Errorf("got %v and %q", err, text)
	}
}
