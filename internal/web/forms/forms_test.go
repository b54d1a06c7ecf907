package forms

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/spec"
)

const shop = `# The shop.
postgres:
  db: {} # its data

applications:
  backend:
    processes:
      api:
        command: go run .   # the server
        port: auto
        watch: ["**/*.go"]
        needs: [db]
        env:
          URL: ${{ db.url }}
      worker:
        command: work ${{ api.port }} '$${{ api.port }}'
        needs:
          # In order.
          - api # first

processes:
  web:
    command: serve ${{ backend/api.port }}
    needs: [backend, "backend/api"]
`

var (
	api     = Target{Kind: kindProcess, Application: "backend", Name: "api"}
	web     = Target{Kind: kindProcess, Name: "web"}
	backend = Target{Kind: kindApplication, Name: "backend"}
	db      = Target{Kind: kindCluster, Name: "db"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func project(t *testing.T, text string) spec.Location {
	t.Helper()
	location := spec.LocationOf(t.TempDir())
	must(t, os.WriteFile(location.File, []byte(text), 0o644))
	return location
}

func textOf(location spec.Location) string {
	text, _ := os.ReadFile(location.File)
	return string(text)
}

func editOf(location spec.Location, target Target, name string, changes ...Change) Edit {
	return Edit{Target: target, Version: Read(location, target).Version, Name: name, Changes: changes}
}

func removalOf(location spec.Location, target Target) Edit {
	return Edit{Target: target, Version: Read(location, target).Version, Remove: true}
}

func set(path string, value any) Change { return Change{Path: strings.Split(path, "."), Value: value} }
func unset(path string) Change          { return Change{Path: strings.Split(path, "."), Delete: true} }

func sent(values ...any) string {
	text, _ := json.Marshal(values)
	return string(text)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestAnEditTouchesOnlyWhatItChanges(t *testing.T) {
	for name, c := range map[string]struct {
		target  Target
		name    string
		changes []Change
		swaps   []string
	}{
		"a value":           {api, "api", []Change{set("port", 8080.0)}, []string{"port: auto", "port: 8080"}},
		"the last variable": {api, "api", []Change{unset("env.URL"), unset("ready.http")}, []string{"        env:\n          URL: ${{ db.url }}\n", ""}},
		"a list with comments": {Target{Kind: kindProcess, Application: "backend", Name: "worker"}, "worker", []Change{set("needs", []any{"db", "api"})},
			[]string{"# In order.", "- db\n          # In order."}},
		"a process's name":    {api, "http", nil, []string{"api:", "http:", "work ${{ api", "work ${{ http", "- api", "- http", "backend/api", "backend/http"}},
		"an application name": {backend, "back", nil, []string{"backend", "back"}},
		"a cluster's name":    {db, "pg", nil, []string{"db", "pg"}},
		"a new process": {Target{Kind: kindProcess}, "job", []Change{set("command", "make"), set("env.A", "1"), unset("port")},
			[]string{`"backend/api"]` + "\n", `"backend/api"]` + "\n  job:\n    command: make\n    env:\n      A: \"1\"\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			location := project(t, shop)
			edit := editOf(location, c.target, c.name, c.changes...)
			if review := Preview(location, edit); review.Problem != "" || len(review.Diff) == 0 || textOf(location) != shop {
				t.Fatalf("the preview: %s", sent(review))
			}
			review := Save(location, edit)
			if want := strings.NewReplacer(c.swaps...).Replace(shop); !review.Saved || textOf(location) != want {
				t.Errorf("got %s\n%s\nwant\n%s", sent(review), textOf(location), want)
			}
		})
	}
}

func TestWhatCannotBeSavedSaysWhy(t *testing.T) {
	location := project(t, shop)
	stale := editOf(location, web, "site")
	stale.Version = "older"
	for want, edit := range map[string]Edit{
		"db is still used by backend/api;":                  removalOf(location, db),
		"backend/api is still used by backend/worker, web;": removalOf(location, api),
		"backend is still used by web;":                     removalOf(location, backend),
		`"line":10,"column":15,"severity":"error"`:          editOf(location, api, "api", set("port", "many")),
		`the name \"backend/worker\" is taken`:              editOf(location, api, "worker"),
		`the name \"web\" is taken`:                         editOf(location, Target{Kind: kindProcess}, "web", set("command", "x")),
		"a name has letters":                                editOf(location, web, "a b"),
		"nothing has changed":                               editOf(location, web, "web"),
		"names no key":                                      editOf(location, web, "web", Change{}),
		`"stale":true`:                                      stale,
	} {
		review := Save(location, edit)
		contains(t, sent(review), want, `"saved":false`)
	}
	if textOf(location) != shop {
		t.Errorf("the file was written:\n%s", textOf(location))
	}
	contains(t, sent(Preview(location, editOf(location, db, "pg"))), "pg starts empty")
	contains(t, sent(Save(location, removalOf(location, web))), `"saved":true`, `{"mark":"-","number":22,"text":"  web:"}`)
	contains(t, Read(location, web).Problem, "has no process web")
}

func TestTheOverrideFileIsNamedAndValidatedToo(t *testing.T) {
	location := project(t, shop)
	must(t, os.WriteFile(spec.OverrideFile(location.File), []byte("processes:\n  web: {tty: true}\n  mine: {command: x, needs: [web]}\n"), 0o644))
	contains(t, sent(Read(location, web)), `"override":{"file":"paddock.override.yaml","keys":["tty"]}`)
	contains(t, sent(Read(location, api)), `"override":null`, `"needable":["web","db","worker"]`)
	contains(t, Read(location, Target{Kind: kindProcess, Name: "mine"}).Problem, "declared only in paddock.override.yaml")
	contains(t, sent(Save(location, removalOf(location, web))), `"saved":false`, `"file":"paddock.override.yaml"`, "still has an entry for web")
}

func TestSavingKeepsTheLinkTheModeAndTheOwner(t *testing.T) {
	shared, location := project(t, shop), spec.LocationOf(t.TempDir())
	must(t, os.Symlink(shared.File, location.File))
	must(t, os.Chmod(shared.File, 0o660))
	owner := os.Getuid()
	if owner == 0 {
		owner = 4242
		must(t, os.Chown(shared.File, owner, owner))
	}
	contains(t, sent(Save(location, editOf(location, web, "site"))), `"saved":true`)
	contains(t, textOf(shared), "  site:\n")
	info, err := os.Lstat(shared.File)
	must(t, err)
	if uid := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != 0o660 || uid != owner {
		t.Errorf("the file has mode %v and owner %d", info.Mode(), uid)
	}
	if left, _ := filepath.Glob(filepath.Join(shared.Dir, "*")); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestANewFileIsMadeUnlessOneHasAppeared(t *testing.T) {
	location := spec.LocationOf(t.TempDir())
	edit := editOf(location, Target{Kind: kindCluster}, "db")
	contains(t, sent(Save(location, edit)), `"saved":true`)
	contains(t, textOf(location), "postgres:\n  db: {}\n")
	contains(t, sent(Save(location, edit)), `"stale":true`)
}

func TestAWrittenPasswordNeverLeaves(t *testing.T) {
	const top = "postgres:\n  db:\n    version: 15\n"
	for _, text := range []string{
		top + "    password: hunter2\n",
		top + "    password: 'hunter2 isn''t hunter2'\n",
		top + "    password: \"h\\x75nter2\"\n",
		top + "    password: !!str hunter2\n      hunter2\n    port: auto\n",
		top + "    password: >-\n      hunter2\n\n      hunter2\n",
		top + "    password:\n      hunter2\n",
		top + "    password: ${{ env.PW || 'hunter2' }}\n",
		top + "    password: a${{ hunter2 }}\n",
		top + "    password: [hunter2]\n",
		top + "    password: *hunter2\n",
		top + "    pasword: hunter2\n",
		top + "    # password: hunter2 hunter2\n",
		top + "    roles: {é: {password: hunter2, createdb: true}}\n",
		top + "    description: &pw hunter2\n    password: *pw\n",
		top + "    description: postgres://app:hunter2@localhost:5432/x\n",
		top + "    description: PGPASSWORD='hunter2 hunter2' psql --password hunter2\n",
		top + "    needs: [x, --password, hunter2]\n",
		top + "    port: " + strings.Repeat("x", 46) + "://a:hunter2hunter2@host\n",
		"\uFEFFpostgres: {db: {password: hunter2}}\r\n",
		"env: {DB_PASS: hunter2}\r\n" + top,
		"env: {STRIPE_KEY: hunter2, SECRET_KEY_BASE: hunter2, SSHKEY2: hunter2hunter2}\n" + top,
	} {
		location := project(t, text)
		_, diagnostics, _ := Load(location, spec.Options{})
		all := sent(Read(location, db), diagnostics, Preview(location, removalOf(location, db)),
			Preview(location, editOf(location, db, "pg", set("version", 16.0))), Preview(location, editOf(location, db, "db", unset("password"))))
		if strings.Contains(all, "nter2") || strings.Contains(all, ":hunt") {
			t.Errorf("of\n%s\nthe page got %s", text, all)
		}
	}
}

func TestOnlyThePasswordIsHiddenAndItCanBeReplaced(t *testing.T) {
	location := project(t, "postgres:\n  db:\n    user: postgres\n    password: postgres # old\n    roles:\n      app:\n        password: ${{ env.PW }}\n")
	contains(t, sent(Read(location, db)), `{"key":"user","value":"postgres"},{"key":"password","value":true}`, "${{ env.PW }}")
	contains(t, sent(Save(location, editOf(location, db, "db", set("password", "other")))), `"saved":true`, `"text":"    user: postgres"`,
		`{"mark":"-","number":4,"text":"    password: (hidden) # old"},{"mark":"+","number":4,"text":"    password: (hidden) # old"}`, "this password is written in the file")
	contains(t, textOf(location), "password: other # old")
}
