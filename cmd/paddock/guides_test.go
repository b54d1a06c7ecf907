package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/spec"
)

// A YAML block that names no file holds entries to add to the page's paddock.yaml, so it is loaded as an override.
func TestTheGuidesFilesAreValid(t *testing.T) {
	w := newWorld(t, "")
	pages, err := filepath.Glob("../../docs/guides/*.md")
	must(t, err)
	for _, page := range append(pages, "../../docs/worktrees.md") {
		name, files := strings.TrimPrefix(page, "../../docs/"), 0
		for _, b := range blocksOf(readDoc(t, name)) {
			if b.file == "paddock.yaml" {
				files++
				w.write(b.file, b.text)
				if r := w.try("check", "--spec", "--strict"); r.code != 0 || strings.Contains(r.all(), "hint") {
					t.Errorf("%s: %s", name, r.all())
				}
			} else if b.language == "yaml" && b.file == "" {
				w.write("paddock.override.yaml", b.text)
				if _, diagnostics := spec.Load(w.path("paddock.yaml"), spec.Options{Override: true}); len(diagnostics) > 0 {
					t.Errorf("%s: %v", name, diagnostics)
				}
			}
		}
		if files == 0 && name != "guides/troubleshooting.md" {
			t.Errorf("%s has no block that starts with # paddock.yaml", name)
		}
	}
}

// newGuideWorld starts in an empty folder, whose path is from the world's root.
func newGuideWorld(t *testing.T, folder string, programs ...string) *world {
	t.Helper()
	for _, program := range programs {
		need(t, program)
	}
	w := newPostgresWorld(t, "").in(folder)
	if _, err := os.Stat(debianPython); err != nil {
		return w
	}
	// A version manager's python3 has none of Debian's packages, and may not work in another HOME.
	programsDir := w.in(".programs")
	must(t, os.Symlink(debianPython, programsDir.path("python3")))
	return w.with("PATH=" + programsDir.dir + ":" + os.Getenv("PATH"))
}

const debianPython = "/usr/bin/python3"

// withGoCaches spares a build in the world's own HOME from compiling the standard library.
func (w *world) withGoCaches() *world {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(w.t, err)
	// The go command would otherwise count its runs in HOME, from a process that outlives it.
	w = w.with("GOCACHE=" + strings.TrimSpace(string(cache)))
	w.typeCommand("go telemetry off")
	return w
}

func TestTheGuideToGettingStarted(t *testing.T) {
	slow(t)
	newGuideWorld(t, ".", "python3", "curl").followGuide("guides/getting-started.md")
}

func TestTheGuideToWorktrees(t *testing.T) {
	slow(t)
	newGuideWorld(t, ".", "python3", "git", "psql").followGuide("worktrees.md")
}

func TestTheGuideToAgents(t *testing.T) {
	slow(t)
	w := newGuideWorld(t, "shop", "python3", "git")
	w.runGit("init", "-q")
	w.followGuide("guides/agents.md")
}

func TestTheGuideToCI(t *testing.T) {
	slow(t)
	w := newGuideWorld(t, "shop", "python3", "curl").followGuide("guides/ci.md")
	contains(t, w.read("report.xml"), `name="database"`, `name="smoke"`)
}

func TestTheGuideToDjango(t *testing.T) {
	slow(t)
	if exec.Command(debianPython, "-c", "import django, psycopg2, ensurepip").Run() != nil {
		t.Skip("missing program: Debian's python3-django, python3-psycopg2 and python3-venv")
	}
	// Debian's packages satisfy the requirements, so pip fetches nothing.
	w := newGuideWorld(t, "shop").with("PYTHONPATH=/usr/lib/python3/dist-packages", "PIP_NO_INDEX=1")
	w.typeCommand("python3 -m django startproject shop .")
	w.write("requirements.txt", "Django\npsycopg2\n")
	w.write("shop/tests.py", `from django.contrib.auth.models import User
from django.test import TestCase

class Users(TestCase):
    def test_none(self):
        self.assertEqual(User.objects.count(), 0)
`)
	w = w.followGuide("guides/django.md")
	contains(t, visit(w.publicURL("web")+"/admin/login/"), "Django administration")
}

func TestTheGuideToRails(t *testing.T) {
	slow(t)
	w := newGuideWorld(t, "shop", "rails", "bundle", "puma")
	w.typeCommand("rails new . --quiet --minimal -d postgresql --skip-bundle --skip-git --skip-sprockets --skip-listen")
	// These gems are installed, so Bundler fetches nothing.
	w.write("Gemfile", "gem 'railties'\ngem 'activerecord'\ngem 'pg'\ngem 'puma'\n")
	w.typeCommand("bundle install --local --quiet")
	w.write("db/migrate/20200101000000_create_products.rb", "class CreateProducts < ActiveRecord::Migration[6.1]\n  def change = create_table(:products)\nend\n")
	w.write("test/products_test.rb", `require "test_helper"
class ProductsTest < ActiveSupport::TestCase
  test("the table") { assert ActiveRecord::Base.connection.table_exists?(:products) }
end
`)
	w = w.followGuide("guides/rails.md")
	contains(t, visit(w.publicURL("web")), "Rails version")
}

func TestTheGuideToNextJS(t *testing.T) {
	slow(t)
	w := newGuideWorld(t, "shop", "npm", "next").with("npm_config_offline=true", "npm_config_update_notifier=false")
	// The next on PATH is in the node_modules/.bin of a project that also has react and react-dom.
	next, err := exec.LookPath("next")
	must(t, err)
	w.typeCommand(fmt.Sprintf("cp -RP '%s/../../.' . && npm pkg set scripts.dev='next dev'", filepath.Dir(next)))
	w.write("pages/index.js", "export default function Home() { return <p>{`Served at ${process.env.NEXT_PUBLIC_SITE_URL}`}</p>; }\n")
	w = w.followGuide("guides/nextjs.md")
	contains(t, visit(w.publicURL("web")), "Served at "+w.publicURL("web"))
}

func TestTheGuideToGo(t *testing.T) {
	slow(t)
	const service = `package main

import (
	"net/http"
	"os"
)

func main() {
	http.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { w.Write([]byte("first")) })
	panic(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
`
	w := newGuideWorld(t, "shop", "go", "psql").withGoCaches()
	w.write("go.mod", "module shop\n\ngo 1.22\n")
	w.write("cmd/api/main.go", service)
	w = w.followGuide("guides/go.md")
	pid := w.pid("api")
	w.write("cmd/api/main.go", strings.Replace(service, "first", "second", 1))
	contains(t, visit(*w.awaitNewPID("api", pid).URL+"/healthz"), "second")
}

func TestTheExampleNeedsOnlyGo(t *testing.T) {
	slow(t)
	need(t, "go")
	w := newWorld(t, "").withGoCaches()
	must(t, os.Remove(w.path("paddock.yaml")))
	must(t, os.CopyFS(w.dir, os.DirFS("../../examples")))
	w.write("go.mod", "module examples\n\ngo 1.26\n")
	w.edit("8080", fmt.Sprint(freePort()))
	// PostgreSQL is also looked for outside PATH, so this hides it.
	w.edit("  db:\n", "  db:\n    bin_dir: nowhere\n")
	programs := w.in(".programs")
	for _, name := range []string{"go", "paddock"} {
		path, err := exec.LookPath(name)
		must(t, err)
		must(t, os.Symlink(path, programs.path(name)))
	}
	w = w.with("PATH=" + programs.dir)

	output := w.run("up", "-d").all() + w.run("status").all()
	for _, bad := range []string{"blocked", "crashed", "error", "warning"} {
		lacks(t, output, bad)
	}
	contains(t, w.run("logs", "next").stdout, "Things to try", *w.resource("shop/api").URL)
	contains(t, visit(*w.resource("shop/api").URL), "croissant")
}
