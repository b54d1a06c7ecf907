package spec_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-run/paddock"
	"github.com/paddock-run/paddock/spec"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fataler is what *testing.T and *rapid.T share.
type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func parse(t fataler, text string) *spec.Project {
	t.Helper()
	project, diagnostics := spec.Parse("paddock.yaml", []byte(text))
	if len(diagnostics) > 0 {
		t.Fatalf("unexpected diagnostics:\n%v", diagnostics)
	}
	return project
}

func asJSON(value any) string { return string(must(json.Marshal(value))) }

func expect[T any](t fataler, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("\n got: %+v\nwant: %+v", got, want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("\n got: %v\nwant: an error with %q", err, want)
	}
}

// folder writes files, given as name and text in turn, to a new real folder.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		expect(t, os.MkdirAll(filepath.Dir(path), 0o700), nil)
		expect(t, os.WriteFile(path, []byte(files[i+1]), 0o600), nil)
	}
	return dir
}

func utf16(text string) string {
	return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
}

func everyKey() string { return string(must(os.ReadFile("testdata/every-key.yaml"))) }

func TestEveryKey(t *testing.T) {
	project := parse(t, everyKey())
	got := append(must(json.MarshalIndent(project, "", "  ")), '\n')
	if *update {
		expect(t, os.WriteFile("testdata/every-key.json", got, 0o600), nil)
	}
	expect(t, string(got), string(must(os.ReadFile("testdata/every-key.json"))))

	var stored spec.Project
	expect(t, json.Unmarshal(got, &stored), nil)
	expect(t, stored.Resource("catalog/site"), project.Resource("catalog/site"))
	expect(t, stored.Resources, project.Resources)
	expect(t, stored.Release, project.Release)
}

func TestEveryKeyIsDescribedAndUsed(t *testing.T) {
	manual := string(must(os.ReadFile("../docs/file-format.md")))
	fields := regexp.MustCompile(`(?m)^(.*)\n\t+"?([a-z_/]+)"?[?!]?: `).FindAllStringSubmatch(paddock.Schema, -1)
	if len(fields) < 70 {
		t.Fatalf("found only %d fields in schema.cue", len(fields))
	}
	for _, field := range fields {
		above, key := field[1], field[2]
		if !strings.HasPrefix(strings.TrimSpace(above), "//") {
			t.Errorf("%s has no comment in schema.cue", key)
		}
		if !strings.Contains(manual, "`"+key+"`") {
			t.Errorf("%s is not in docs/file-format.md", key)
		}
		if isBuiltin := key == "changelog" || strings.Contains(key, "/"); !isBuiltin && !strings.Contains(everyKey(), key+":") {
			t.Errorf("%s is not in every-key.yaml", key)
		}
	}
}

func TestTheManualsTablesAgreeWithTheSchema(t *testing.T) {
	var rows []string
	for _, table := range regexp.MustCompile(`(?m)^\| Key \|.*\n.*\n((?:\|.*\n)+)`).FindAllStringSubmatch(string(must(os.ReadFile("../docs/file-format.md"))), -1) {
		rows = append(rows, strings.Split(strings.TrimSpace(table[1]), "\n")...)
	}
	for _, row := range rows {
		for _, key := range regexp.MustCompile(`\w+`).FindAllString(strings.Split(row, "|")[1], -1) {
			if !regexp.MustCompile(`\t` + key + `[?!]?: `).MatchString(paddock.Schema) {
				t.Errorf("%s is in the manual, and not in schema.cue", key)
			}
		}
	}
	defaults := regexp.MustCompile(`\b(\w+): \*"?([^" ]+)"? \|`).FindAllStringSubmatch(paddock.Schema, -1)
	expect(t, len(defaults) > 20, true)
	for _, field := range defaults {
		key, value := "| `"+field[1]+"` |", "`"+field[2]+"`"
		hasRow := slices.ContainsFunc(rows, func(row string) bool { return strings.HasPrefix(row, key) })
		if hasRow && !slices.ContainsFunc(rows, func(row string) bool {
			return strings.HasPrefix(row, key) && strings.Contains(strings.Split(row, "|")[2], value)
		}) {
			t.Errorf("the manual does not give %s as a default of %s", value, field[1])
		}
	}
}

func TestManualExamplesAreValid(t *testing.T) {
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("../docs/file-format.md"))), -1)
	expect(t, len(examples) > 0, true)
	for _, example := range examples {
		parse(t, example[1])
	}
}

func TestSpellingsThatMeanTheSame(t *testing.T) {
	crlf := strings.ReplaceAll(everyKey(), "\n", "\r\n")
	for name, pair := range map[string][2]string{
		"BOM":              {everyKey(), "\uFEFF" + everyKey()},
		"CRLF":             {everyKey(), crlf},
		"UTF-16":           {everyKey(), utf16(crlf)},
		"trailing spaces":  {everyKey(), strings.ReplaceAll(everyKey(), "\n", "  \n")},
		"document marks":   {everyKey(), "%YAML 1.2\n---\n" + everyKey() + "...\n"},
		"Latin-1 comment":  {"name: a", "name: a # caf\xe9"},
		"no final newline": {"name: |\n  a\n", "name: |\n  a"},
		"quoted number":    {"processes: {a: {port: 3000}}", `processes: {a: {port: "3000"}}`},
		"yes for true":     {"processes: {a: {command: x, once: true}}", "processes: {a: {command: x, once: Yes}}"},
		"empty keys":       {"postgres: {db: {}}", "env:\nprocesses:\npostgres:\n  db:\n"},
		"x- keys":          {"processes: {a: {command: x}}", "x-a: [1]\nprocesses: {a: {command: x, x-b: 1, stop: {x-c: 2}}}"},
		"explicit defaults": {
			"processes: {a: {command: x}}",
			"processes: {a: {command: x, dir: ., restart: on-failure, max_restarts: 5, stop: {signal: TERM, grace: 5000ms}}}",
		},
		"a job's restart": {"processes: {a: {command: x, once: true}}", "processes: {a: {command: x, once: true, restart: no}}"},
		"merge order": {
			"processes: {a: {command: own, port: 1, tty: true}}",
			"x-a: &a {command: a, port: 1}\nx-b: &b {port: 2, tty: true}\nprocesses: {a: {command: own, <<: [*a, *b]}}",
		},
		"references": {
			`{postgres: {db: {}}, env: {A: "${{ db.databases.postgres.url }} ${{ env.B || '1' }}"}}`,
			`{postgres: {db: {}}, env: {A: "${{db.url}} ${{env.B||1}}"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, asJSON(parse(t, pair[1])), asJSON(parse(t, pair[0]))) })
	}
}

func TestScalarsKeepTheirText(t *testing.T) {
	for _, text := range []string{"1.10", "0755", "true", "False", "no", "1e3", "0x1F", "1_000", "+1", ".inf", "12:30", "2020-01-01", "99999999999999999999999"} {
		process := parse(t, "processes:\n  a:\n    command: [echo, "+text+"]\n    env:\n      V: "+text).Resource("a").Process
		expect(t, process.Command.Args[1], spec.Template(text))
		expect(t, process.Environment.Variables[0].Value, spec.Template(text))
	}
	expect(t, parse(t, "processes: {a: {command: [ls, ~, null]}}").Resource("a").Process.Command.Args, []spec.Template{"ls", "~", "null"})
	expect(t, parse(t, "name: | # tabs\n  a\tb\n").Name, "a\tb\n")
	expect(t, parse(t, "name:\ta\tb\t# tabs\n").Name, "a\tb")
	expect(t, parse(t, "name: \"a\tb\"\nversion: 1\n").Name, "a\tb")
}

func TestShellTextIsLeftAlone(t *testing.T) {
	const script = "echo $X ${Y} $$; for i in 1 2; do echo $i; done"
	shell := parse(t, "processes:\n  a:\n    command: "+script).Resource("a").Process.Command.Shell
	expect(t, must(shell.Expand(nil)), script)
}

func TestEnvironmentIsInherited(t *testing.T) {
	got := parse(t, `
env: {A: top, B: top, C: top}
env_file: top.env
path: [top]
applications:
  app:
    repo: outer
    env: {B: null}
    path: [app]
    processes:
      x-ray: {command: x, repo: inner, env: {C: own}, env_file: [own.env]}
`).Resource("app/x-ray").Process.Environment
	expect(t, got, spec.Environment{
		Files:     []spec.EnvFile{{Path: spec.Path{Repo: ".", Path: "top.env"}, Required: true}, {Path: spec.Path{Repo: "inner", Path: "own.env"}, Required: true}},
		Variables: []spec.Variable{{Name: "A", Value: "top"}, {Name: "B", Unset: true}, {Name: "C", Value: "own"}},
		Path:      []spec.Path{{Repo: "outer", Path: "app"}, {Repo: ".", Path: "top"}},
	})
}

func TestStopGraceReplacesOnlyTheDefault(t *testing.T) {
	dir := folder(t, "paddock.yaml", "processes: {a: {command: x}, b: {command: x, stop: {grace: 5s}}}")
	project, _ := spec.Load(filepath.Join(dir, "paddock.yaml"), spec.Options{StopGrace: time.Second})
	expect(t, project.Resource("a").Process.Stop.Grace, time.Second)
	expect(t, project.Resource("b").Process.Stop.Grace, 5*time.Second)
}

func TestLoadNamesAMissingFile(t *testing.T) {
	t.Chdir(t.TempDir())
	_, diagnostics := spec.Load("gone.yaml", spec.Options{})
	expectError(t, diagnostics, "gone.yaml:1:1: cannot read the file: ")
}

func TestOverride(t *testing.T) {
	const process = "processes: {a: {command: x, port: 1, "
	for name, c := range map[string]struct{ base, override, want string }{
		"maps merge":     {"env: {A: 1, B: 1}", "env: {B: 2, C: 2}", "env: {A: 1, B: 2, C: 2}"},
		"lists replace":  {"path: [a, b]", "path: [c]", "path: [c]"},
		"null deletes":   {"{env: {A: 1}, postgres: {a: {}, b: {}}}", "{env: {A: null}, postgres: {a: null, c: null}}", "postgres: {b: {}}"},
		"null unsets":    {"name: a", "env: {A: null}", "{name: a, env: {A: null}}"},
		"ready replaces": {process + "ready: {tcp: 1, timeout: 1s}}}", "processes: {a: {ready: {http: /}}}", process + "ready: {http: /}}}"},
		"ready replaces in an application": {
			"applications: {b: {" + process + "ready: {tcp: 1}}}}}", "applications: {b: {processes: {a: {ready: {log: up}}}}}",
			"applications: {b: {" + process + "ready: {log: up}}}}}",
		},
		"a process named ready": {"processes: {ready: {command: x}}", "processes: {ready: {port: 1}}", "processes: {ready: {command: x, port: 1}}"},
		"only comments":         {"name: a", "# nothing yet\n", "name: a"},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(folder(t, "paddock.yaml", c.base, "paddock.override.yaml", c.override), "paddock.yaml")
			merged, diagnostics := spec.Load(file, spec.Options{Override: true})
			expect(t, diagnostics, nil)
			expect(t, asJSON(merged), asJSON(parse(t, c.want)))
			alone, _ := spec.Load(file, spec.Options{})
			expect(t, asJSON(alone), asJSON(parse(t, c.base)))
		})
	}
}

func TestOverrideDiagnosticsPointIntoTheRightFile(t *testing.T) {
	t.Chdir(folder(t,
		"paddock.yaml", "processes:\n  a: {command: x, port: 80}\n  b: {command: x, tty: 3}",
		"paddock.override.yaml", "processes:\n  b: {port: 80}"))
	_, diagnostics := spec.Load("paddock.yaml", spec.Options{Override: true})
	expect(t, len(diagnostics), 2)
	expectError(t, diagnostics[:1], `paddock.yaml:3:24: "tty" must be`)
	expectError(t, diagnostics[1:], `paddock.override.yaml:2:13: "b" wants port 80, which "a" has on paddock.yaml:2;`)
}

func TestColonsInsideBraces(t *testing.T) {
	block := parse(t, "processes:\n  api:\n    command:\n      - npm\n      - dev:api\n      - http://h:1/\n      - a::b\n    env:\n      AT: h:1\n")
	for _, text := range []string{
		"processes: {api: {command: [npm, dev:api, http://h:1/, a::b], env: {AT: h:1}}}",
		`{"processes":{"api":{"command":["npm","dev:api","http://h:1/","a::b"],"env":{"AT" :"h:1"}}}}`,
	} {
		expect(t, asJSON(parse(t, text)), asJSON(block))
	}
}
