package review

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/supervisor/kinds"
	"github.com/paddock-run/paddock/spec"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func parse(t rapid.TB, text string) *spec.Project {
	project, diagnostics := spec.Parse("paddock.yaml", []byte(text))
	if project == nil {
		t.Fatalf("%v\n%s", diagnostics, text)
	}
	return project
}

// Each row holds spellings of one key that mean the same. "" leaves it out.
var spellings = [][]string{
	{"command: npm start", `command: "npm start" # runs it`, "command: >-\n      npm\n      start", "<<: *start"},
	{"port: 3000", `port: "3000"`},
	{"", "restart: on-failure"},
	{"", "max_restarts: 5"},
	{"", "enabled: true"},
	{"", "dir: .", "dir: ./"},
	{"repo: ../web", "repo: ./../web/"},
	{"", "stop: {signal: SIGTERM, grace: 5000ms}", "stop: {scope: unit}"},
	{"needs: [db, cache]", "needs:\n      - cache\n      - db"},
	{"watch: [a, b]", "watch: ['a', b]"},
	{"ready: {http: /, timeout: 90s}", "ready: {timeout: 1m30s, http: '/'}"},
	{`env: {A: 1, URL: "${{ db.url }}"}`, "env:\n      URL: ${{db.databases.shop.url}}\n      A: '1'"},
	{"", "x-note: ignored"},
}

func drawSpelling(t *rapid.T) string {
	web := "  web:\n"
	for _, row := range rapid.Permutation(spellings).Draw(t, "keys") {
		web += "    " + rapid.SampledFrom(row).Draw(t, "spelling") + "\n"
	}
	processes := "processes:\n" + strings.Join(rapid.Permutation([]string{web, "  # a comment\n", "  cache: {ready: {tcp: 6379}}\n"}).Draw(t, "processes"), "")
	parallel := rapid.SampledFrom([]string{"{run: a}, {run: b}", "{run: b, dir: .}, {run: 'a'}"}).Draw(t, "steps")
	sections := []string{processes, "postgres: {db: {databases: {shop: {}}}}\n", "check: [{parallel: [" + parallel + "]}]\n"}
	text := "x-start: &start {command: npm start}\n" + strings.Join(rapid.Permutation(sections).Draw(t, "sections"), "\n")
	return strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
}

func TestReformattingIsNoChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if changes := Compare(kinds.All, parse(t, drawSpelling(t)), parse(t, drawSpelling(t))); len(changes) > 0 {
			t.Fatalf("got %s", summary(changes))
		}
	})
}

// eachMutation changes each value of a project in turn, and puts it back.
func eachMutation(path string, v reflect.Value, mutated func(path string)) {
	original := reflect.New(v.Type()).Elem()
	original.Set(v)
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			eachMutation(path, v.Elem(), mutated)
		}
		return
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() {
				eachMutation(path+"."+field.Name, v.Field(i), mutated)
			}
		}
		return
	case reflect.Slice:
		for i := range v.Len() {
			eachMutation(fmt.Sprintf("%s[%d]", path, i), v.Index(i), mutated)
		}
		return
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case reflect.String:
		v.SetString(v.String() + "x")
	case reflect.Bool:
		v.SetBool(!v.Bool())
	default:
		v.SetInt(v.Int() + 1)
	}
	// A zero value is a key that the file leaves out, and may not be one that it could have there.
	if !original.IsZero() {
		mutated(path)
	}
	v.Set(original)
}

// This walks the typed project, so a field that is added there and not to the review fails it.
func TestEveryChangedFieldShows(t *testing.T) {
	text, err := os.ReadFile("../../../spec/testdata/every-key.yaml")
	if err != nil {
		t.Fatal(err)
	}
	base, head, mutations := parse(t, string(text)), parse(t, string(text)), 0
	eachMutation("", reflect.ValueOf(head).Elem(), func(path string) {
		mutations++
		// An application's name shows in the ids of its processes, and so does what a replica is of.
		derived := strings.HasPrefix(path, ".Applications") && strings.HasSuffix(path, ".Name") || strings.HasSuffix(path, "InApplication") || strings.HasSuffix(path, "ReplicaOf")
		// A task's description changes nothing that runs.
		derived = derived || strings.HasPrefix(path, ".Tasks") && strings.HasSuffix(path, ".Description")
		// A kind is the section that an entry is in, and cannot change by itself.
		if !derived && !strings.HasSuffix(path, ".Kind") && len(Compare(kinds.All, base, head)) == 0 {
			t.Errorf("a change of %s does not show", path)
		}
	})
	if mutations < 100 {
		t.Fatalf("only %d values were changed", mutations)
	}
}

func summary(changes []Change) string {
	var lines []string
	for _, change := range changes {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s: %s %v", change.Action, change.ID, change.Reason, change.Flags)))
	}
	return strings.Join(lines, "\n")
}

func TestEffectsAndFlags(t *testing.T) {
	const base = `
postgres: {db: {version: 15, roles: {app: {}}, databases: {shop: {owner: app}, old: {}}}}
processes:
  api: {command: serve, port: 8080, ready: {http: /}}
  web: {command: vite, env: {API: "${{ api.url }}"}}
  seed: {command: seed, once: true, env: {URL: "${{ db.databases.shop.url }}"}}
check: [{name: lint, run: lint}, {name: test, run: test}]
release: [{uses: git/tag}]
`
	for _, c := range []struct{ old, replacement, want string }{
		{"8080", "8081", "change api: restarts; port moves from 8080 to 8081 []\nchange web: restarts, for a change in api.url []"},
		{"http: /", "http: /healthz", "change api: is updated without a restart []"},
		{"command: seed", "command: seed -v", "change seed: runs again [changed command]"},
		{"app: {}", "app: {password: new}", "change db: is updated without a restart []\nchange seed: runs again, for a change in db.databases.shop.url []"},
		{"version: 15", "version: 16", "change db: keeps its data; it is blocked wherever its data is not of version 16 [changed PostgreSQL version]"},
		{", old: {}", "", "change db: is updated without a restart; old is kept, and no longer looked after [removed database old]"},
		{"app: {}", "app: {superuser: true}", "change db: is updated without a restart [new superuser app]"},
		{"check:", "requires: {env: [TOKEN]}\ncheck:", "change project: applies to the whole project [new required variable TOKEN]"},
		{"env: {API:", `env: {A: "${{ env.A }}", B: "${{ env.B || 'b' }}", API:`, "change web: restarts [new required variable A]"},
		{"  web:", "  site:", "add site: starts [new command]\nremove web: stops []"},
		{"{uses: git/tag}", "{uses: git/tag}, {uses: git/push}", "add release:git/push: paddock release runs it [new public release step]"},
		{"{name: lint, run: lint}, {name: test, run: test}", "{name: test, run: test}, {name: lint, run: lint}", "change check: its steps are arranged differently []"},
	} {
		if got := summary(Compare(kinds.All, parse(t, base), parse(t, strings.Replace(base, c.old, c.replacement, 1)))); got != c.want {
			t.Errorf("%s -> %s:\n got %s\nwant %s", c.old, c.replacement, got, c.want)
		}
	}
}

func TestATopLevelVariableIsToldOnce(t *testing.T) {
	const processes = "processes: {a: {command: a}, own: {command: b, env: {LEVEL: mine}}"
	changes := Compare(kinds.All, parse(t, processes+"}"), parse(t, "env: {LEVEL: '${{ env.X }}'}\n"+processes+", c: {command: c}}"))
	const want = "change project: applies to the whole project [new required variable X]\nadd c: starts [new command]\nchange a: restarts, for a change in the project's environment []"
	if got := summary(changes); got != want || len(changes[0].Fields) != 1 || len(changes[1].Fields) != 1 || len(changes[2].Fields) != 0 {
		t.Errorf("got %s\n%+v", got, changes)
	}
}

func TestAPasswordIsHiddenButNotTheCommandAroundIt(t *testing.T) {
	changes := Compare(kinds.All, &spec.Project{}, parse(t, "processes: {a: {command: 'psql postgres://u:hunter2@h/d; rm x', env: {DB_PASSWORD: hunter2}}}"))
	if fields := changes[0].Fields; len(fields) != 2 || *fields[0].To != "psql postgres://u:(secret)@h/d; rm x" || *fields[1].To != "(secret)" {
		t.Fatalf("got %+v", fields)
	}
}

func TestWrittenSecretsAreHidden(t *testing.T) {
	changes := Compare(kinds.All, &spec.Project{}, parse(t, `
processes:
  a:
    command: PGPASSWORD=hunter2 psql --password "hunter2"; DB_PASS=$(visible)
    env: {DB_PASS: hunter2, STRIPE_SECRET_KEY: hunter2, GH_TOKEN: hunter2, URL: "postgres://u:a$&hunter2@h/d", CACHE_KEY: visible, TOKEN_URL: visible}`))
	text := ""
	for _, field := range changes[0].Fields {
		text += *field.To + "\n"
	}
	if strings.Contains(text, "hunter2") || strings.Count(text, "visible") != 3 {
		t.Fatalf("got\n%s", text)
	}
}
