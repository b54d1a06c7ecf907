package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
)

const shopFile = `
postgres:
  db:
    roles: {app: {}}
    databases:
      shop: {owner: app, init: [shop.sql]}
`

const shopSchema = `
create table users (id int generated always as identity primary key, email text not null unique);
create table "Orders" (id serial primary key, user_id int references users);
create view emails as select email from users;
insert into users (email) values ('a@example.com'), ('b@example.com');
`

func newShop(t *testing.T) *world {
	w := newPostgresWorld(t, shopFile)
	w.write("shop.sql", shopSchema)
	w.run("up", "-d")
	return w
}

// step runs part of a test as a subtest, so that many share one cluster.
func (w *world) step(name string, run func(*testing.T, *world)) {
	w.t.Run(name, func(t *testing.T) {
		inner := *w
		inner.t = t
		run(t, &inner)
	})
}

// dbRows returns the rows of a query as compact JSON.
func (w *world) dbRows(sql string, flags ...string) string {
	w.t.Helper()
	rows, err := json.Marshal(jsonOf[struct{ Rows json.RawMessage }](w, append([]string{"db", "query", sql}, flags...)...).Rows)
	must(w.t, err)
	return string(rows)
}

func (w *world) dbNames() (names []string) {
	w.t.Helper()
	for _, database := range jsonOf[struct{ Databases []dbtools.Database }](w, "db", "list").Databases {
		names = append(names, database.Name)
	}
	return names
}

func TestDBTools(t *testing.T) {
	w := newShop(t)

	w.step("catalog", func(t *testing.T, w *world) {
		info := jsonOf[dbtools.Info](w, "db", "info")
		equal(t, "port", info.Port, w.port("db"))
		equal(t, "databases", info.Databases, 2)
		contains(t, w.run("db", "info").stdout, "made by paddock", info.DataDir)
		contains(t, w.run("db", "list").stdout, "shop", "app", "UTF8")
		contains(t, w.run("db", "schemas").stdout, "public")
		contains(t, w.run("db", "tables", "shop").stdout, "Orders", "view", "~2")
		equal(t, "no tables", w.run("db", "tables", "postgres", "--json").stdout, "{\n  \"tables\": []\n}\n")
		contains(t, w.run("db", "describe", "users").stdout, "generated always as identity", "UNIQUE (email)", "REFERENCED BY", "Orders_user_id_fkey")
		contains(t, w.run("db", "describe", "emails").stdout, "FROM users")
		for _, spelling := range []string{"Orders", `"Orders"`, "public.Orders", `public."Orders"`} {
			equal(t, spelling, len(jsonOf[dbtools.Description](w, "db", "describe", spelling).Columns), 2)
		}
		contains(t, w.exits(1, "db", "describe", "users'; --").stderr, "has no table or view")
		contains(t, w.exits(1, "db", "tables", "nowhere").stderr, `has no database "nowhere"`)
	})

	w.step("query only reads", queryOnlyReads)
	w.step("query keeps values", queryKeepsValues)
	w.step("query stops at the cap", queryStopsAtTheCap)
	w.step("errors keep their parts", errorsKeepTheirParts)
	w.step("execute", executeCommitsAsTheOwner)
	w.step("an interrupt cancels", interruptCancelsTheStatement)

	w.step("create and drop", func(t *testing.T, w *world) {
		const odd = `we"ird'; name/?`
		w.run("db", "create", odd, "--owner", "app")
		contains(t, w.run("db", "execute", "-d", odd, "select current_user || ' in ' || current_database()").stdout, "app in "+odd)
		contains(t, w.exits(3, "db", "drop", odd).stderr, "refused:", "--yes")
		equal(t, "kept", slices.Contains(w.dbNames(), odd), true)
		w.run("db", "drop", odd, "--yes")
		equal(t, "kept", slices.Contains(w.dbNames(), odd), false)

		// The server would clip the longer name to the shorter.
		longest := strings.Repeat("n", 63)
		w.run("db", "create", longest)
		w.exits(2, "db", "drop", longest+"x", "--yes")
		w.run("db", "drop", longest, "--yes")

		for _, name := range []string{"postgres", "template0", "template1", "paddock_tmp_1"} {
			w.exits(3, "db", "drop", name, "--yes")
			for _, tool := range []string{"reset", "snapshot", "restore"} {
				w.exits(3, "db", tool, "-d", name, "--yes")
			}
		}
		w.exits(2, "db", "reset", "", "--yes")
	})

	w.step("psql and url", func(t *testing.T, w *world) {
		login := jsonOf[struct{ URL, Password string }](w, "db", "url")
		contains(t, login.URL, "postgres://app:"+login.Password+"@127.0.0.1:", "/shop")
		elsewhere := w.with("PGSERVICE=", "PGDATABASE=other", "PGUSER=other")
		equal(t, "login", elsewhere.run("db", "psql", "--", "-XAtc", "select current_user, current_database()").stdout, "app|shop\n")
		need(t, "ps")
		commandLine := w.run("db", "psql", "shop", "--", "-Xc", `\! ps -o args= -p $PPID`).stdout
		contains(t, commandLine, "psql")
		lacks(t, commandLine, login.Password)
	})

	w.step("discover sees the running server", func(t *testing.T, w *world) {
		dir := jsonOf[dbtools.Info](w, "db", "info").DataDir
		equal(t, "in its project", api.Value(w.discovered(dir).Reason), "declared as db")
		equal(t, "outside", api.Value(w.in("outside").discovered(dir).Reason), "made by paddock")
		stranger := w.in("stranger").with("PADDOCK_DATA_DIR=" + filepath.Join(w.root, "other-data"))
		found := stranger.discovered(dir)
		equal(t, "pid", api.Value(found.PID), w.pid("db"))
		equal(t, "port", api.Value(found.Port), w.port("db"))
		contains(t, api.Value(found.YAML), "bin_dir:", "log_file:")
		stranger.write("paddock.yaml", "postgres:\n"+*found.YAML)
		stranger.run("check", "--spec")
	})

	w.step("a stopped server is refused", func(t *testing.T, w *world) {
		url, dir := w.run("db", "url").stdout, jsonOf[dbtools.Info](w, "db", "info").DataDir
		w.run("stop", "db")
		equal(t, "the port that discover gives", w.discovered(dir).Port, nil)
		for _, args := range [][]string{{"info"}, {"query", "select 1"}, {"psql"}, {"reset", "--yes"}} {
			contains(t, w.exits(3, append([]string{"db"}, args...)...).stderr, "`paddock up -d db`")
		}
		equal(t, "url", w.run("db", "url").stdout, url)
	})
}

func (w *world) discovered(dataDir string) dbtools.Found {
	w.t.Helper()
	for _, found := range jsonOf[struct{ Clusters []dbtools.Found }](w, "db", "discover").Clusters {
		if found.DataDir == dataDir {
			return found
		}
	}
	w.t.Fatalf("%s was not discovered", dataDir)
	return dbtools.Found{}
}

func TestDiscoverOffersAStoppedClusterAsYAMLThatReadsBack(t *testing.T) {
	w := newPostgresWorld(t, "")
	must(t, os.Remove(w.path("paddock.yaml")))
	home := w.in(".home")
	const folder = `14 "data": #${{ x }}\`
	home.write(folder+"/PG_VERSION", "14\n")
	home.write(folder+"/postgresql.conf", "#port = 1\nport = 15544 # moved\n")
	home.write("deep/er/PG_VERSION", "14\n")

	lacks(t, w.run("db", "discover").stdout, home.path("deep"))
	found := w.discovered(home.path(folder))
	equal(t, "running", found.Running, false)
	equal(t, "version", api.Value(found.Version), 14)
	equal(t, "port", api.Value(found.Port), 15544)

	w.write("paddock.yaml", "postgres:\n"+api.Value(found.YAML))
	found = w.discovered(home.path(folder))
	equal(t, "reason", api.Value(found.Reason), "declared as pg14-data-x")
	equal(t, "offered", found.YAML, nil)
}

func TestDBAsksWhichClusterAndDatabase(t *testing.T) {
	w := newPostgresWorld(t, "postgres:\n  one: {databases: {a: {}, b: {}}}\n  two: {}\n")
	contains(t, w.exits(2, "db", "tables").stderr, "one, two", "--cluster")
	contains(t, w.exits(2, "db", "tables", "--cluster", "one").stderr, "a, b", "--database")
	contains(t, w.run("db", "url", "b", "--cluster", "one").stdout, "/b?")
	contains(t, w.run("db", "url", "--cluster", "two").stdout, "/postgres?")
}
