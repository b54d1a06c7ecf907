package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

const shopCluster = `postgres:
  db:
    roles:
      app: {password: "it's first"}
    databases:
      shop: {owner: app}
`

func (w *world) clusterData() string { w.t.Helper(); return w.stateFiles("clusters/*/db/data")[0] }

func (w *world) killPostmaster() probes.Process {
	postmaster, _ := probes.Lookup(w.pid("db"))
	kill(postmaster)
	return postmaster
}

func TestEachCheckoutReachesItsOwnCluster(t *testing.T) {
	w := newPostgresWorld(t, shopCluster).with("PGPORT=1", "PGHOSTADDR=127.0.0.9")
	long := w.in("a second checkout " + strings.Repeat("x", 150-len(w.root)-len("/a second checkout ")))
	equal(t, "length of the path", len(long.dir), 150)
	long.write("paddock.yaml", shopCluster)
	dirs := map[string]bool{}
	for _, checkout := range []*world{w, long} {
		checkout.run("up", "-d")
		checkout.wantNoDiff()
		dir := checkout.sql("show data_directory")
		postmaster, _ := probes.ReadPostmaster(dir)
		equal(t, "pid", postmaster.Process.PID, checkout.pid("db"))
		dirs[dir] = true
	}
	equal(t, "data directories", len(dirs), 2)
	equal(t, "address", w.ports(w.port("db"))[0].Address, "127.0.0.1")
	contains(t, w.exits(2, "exec", "--", "env", "PGPASSWORD=wrong", "psql", "-wc", "select").stderr, "password authentication failed")

	must(t, os.RemoveAll(long.dir))
	w.run("prune")
	contains(t, w.exits(3, "prune", "--data").stderr, long.dir, "--yes")
	equal(t, "clusters after a refusal", len(w.stateFiles("clusters/*/db/data")), 2)
	w.run("prune", "--data", "--yes")
	equal(t, "the cluster that is left", w.clusterData(), w.sql("show data_directory"))
}

func TestContentsConvergeAndDataIsKept(t *testing.T) {
	w := newPostgresWorld(t, shopCluster+`processes:
  api:
    command: echo "connecting to $URL"; sleep 600
    needs: [db]
    ready: {log: connecting}
    env:
      URL: ${{ db.databases.shop.url }}
`)
	w.run("up", "-d")
	w.sql("create table kept as select 42 as n")
	pid, api := w.pid("db"), w.pid("api")

	w.edit(`"it's first"}`, `"second \\ pässword; --", createdb: true}`)
	w.edit("      shop: {owner: app}\n", "      shop: {owner: app, extensions: [pg_trgm]}\n      the-other: {}\n    settings: {work_mem: 7MB, search_path: 'a, public'}\n")
	plan := w.run("diff").stdout
	contains(t, plan, "~ update db", "roles.app.password: (secret) -> (secret)", "roles.app.createdb: false -> true",
		"databases.the-other: (none) -> created", "databases.shop.extensions.pg_trgm", "settings.work_mem: (none) -> 7MB", "~ restart api")
	w.run("up", "-d")
	w.wantNoDiff()
	equal(t, "row, setting and extension", w.sql("select n, current_setting('work_mem'), similarity('a', 'a') from kept"), "42|7MB|1")
	equal(t, "pid after a reload", w.pid("db"), pid)
	w.awaitNewPID("api", api)
	lacks(t, plan+w.run("logs").stdout+w.run("status", "--json").stdout, "ssword;")

	w.edit("work_mem: 7MB", "max_connections: 33")
	w.edit("      the-other: {}\n", "")
	contains(t, w.run("diff").stdout, "~ restart db")
	w.run("up", "-d")
	equal(t, "settings", w.sql("select current_setting('max_connections'), current_setting('work_mem')"), "33|4MB")
	equal(t, "a database that left the file", w.sql("select count(*) from pg_database where datname = 'the-other'"), "1")

	w.sql("drop database shop", "postgres")
	contains(t, w.run("diff").stdout, "databases.shop: (none) -> created")
}

func TestAFailedInitScriptRunsAgainFromClean(t *testing.T) {
	w := newPostgresWorld(t, strings.Replace(shopCluster, "owner: app", "owner: app, init: [schema.sql]", 1)+
		"processes: {migrate: {command: echo run >> runs, once: true, inputs: [paddock.yaml], needs: [db]}}")
	w.write("../.home/.psqlrc", "create table from_psqlrc ();\n")
	w.write("schema.sql", "create role made; create table items (name text);\ninsert into itmes values ('x');\n")
	contains(t, w.exits(1, "up", "-d").stderr, `schema.sql:2: ERROR: relation "itmes" does not exist`, "waiting on it: migrate")
	equal(t, "databases", w.sql("select count(*) from pg_database where datname ~ 'shop|paddock'", "postgres"), "0")

	w.write("schema.sql", "\uFEFFcreate role made; begin; create extension pg_trgm;\r\ncreate table items (name text);\r\ninsert into items values ('café');\r\n")
	w.run("up", "-d")
	equal(t, "tables", w.sql("select tablename, tableowner from pg_tables where schemaname = 'public'"), "items|app")
	equal(t, "the owner is a superuser", w.sql("show is_superuser"), "off")

	// What pg_dump writes is an init script too, and a new database runs the jobs that need it.
	w.write("schema.sql", w.run("exec", "--", "pg_dump").stdout)
	w.run("down")
	w.run("up", "-d")
	equal(t, "runs", w.read("runs"), "run\n")
	contains(t, w.exits(3, "down", "--delete-data").stderr, "refused:", "--yes")
	equal(t, "state after a refusal", w.resource("db").State, reconcile.Ready)
	w.run("down", "--delete-data", "--yes")
	w.run("up", "-d")
	equal(t, "rows from the dump", w.sql("select name from items"), "café")
	equal(t, "runs on a new database", w.read("runs"), "run\nrun\n")
	w.wantNoDiff()
}

func TestAFastStopAndACrashKeepCommittedRows(t *testing.T) {
	w := newPostgresWorld(t, shopCluster)
	w.run("up", "-d")
	for range 3 {
		pooled, err := pgx.Connect(t.Context(), jsonOf[map[string]string](w, "env")["DATABASE_URL"])
		must(t, err)
		defer func() { _ = pooled.Close(t.Context()) }()
	}
	w.sql("create table rows as select 1 as n")
	w.run("down")
	contains(t, w.run("logs", "db").stdout, "received fast shutdown request", "database system is shut down")

	w.run("up", "-d")
	w.sql("insert into rows values (2)")
	busy := w.start("paddock", "exec", "--", "psql", "-c", "select count(*) from generate_series(1, 1e5) a, generate_series(1, 1e5) b")
	w.eventually("a backend is busy", func() bool { return w.sql("select count(*) from pg_stat_activity where state = 'active'") == "2" })
	equal(t, "restarts", w.awaitNewPID("db", w.killPostmaster().PID).Restarts, 1)
	busy.wait()
	equal(t, "rows", w.sql("select sum(n) from rows"), "3")
	contains(t, w.run("logs", "db").stdout, "automatic recovery in progress")

	pid := w.pid("db")
	w.killSupervisor()
	equal(t, "pid with no supervisor", w.pid("db"), pid)
	up := w.start("paddock", "up")
	up.await("ready")
	up.signal(os.Interrupt)
	up.wait()
	equal(t, "pid after Ctrl-C", w.pid("db"), pid)

	w.run("exec", "--", "pgbench", "--initialize", "--quiet")
	contains(t, w.run("exec", "--", "pgbench", "--transactions", "20").stdout, "actually processed: 20/20")
}

func TestAStalePIDFileAndAFailedStart(t *testing.T) {
	w := newPostgresWorld(t, shopCluster)
	w.run("up", "-d")
	pidFile := filepath.Join(w.clusterData(), "postmaster.pid")
	original, err := os.ReadFile(pidFile)
	must(t, err)
	w.run("down")

	stranger := w.startSessionLeader("sleep", "601")
	_, rest, _ := strings.Cut(string(original), "\n")
	// So it is in a copy of a data directory.
	foreign := fmt.Sprint(stranger.PID, "\n", strings.Replace(rest, w.clusterData(), "/the/original/data", 1))
	must(t, os.WriteFile(pidFile, []byte(foreign), 0o644))
	w.run("up", "-d")
	w.run("down")

	must(t, os.WriteFile(pidFile, fmt.Append(nil, stranger.PID, "\n", rest), 0o644))
	equal(t, "state", w.resource("db").State, reconcile.Stopped)
	w.run("up", "-d")
	w.run("down")
	equal(t, "the stranger lives", stranger.Alive(), true)

	w.edit("  db:\n", "  db:\n    settings: {work_mem: plenty}\n")
	contains(t, w.exits(1, "up", "-d").stderr, "db crashed", `invalid value for parameter "work_mem"`, "FATAL:")
	w.edit("plenty", "5MB")
	w.run("up", "-d")
	w.edit("5MB", "5MB, wrok_mem: 1")
	contains(t, w.exits(1, "up", "-d").stderr, "wrok_mem", "unrecognized")
	w.edit(", wrok_mem: 1", "")
	w.run("up", "-d")
	w.wantNoDiff()
}

func TestKillingTheSupervisorDuringInitdb(t *testing.T) {
	w := newPostgresWorld(t, shopCluster)
	up := w.start("paddock", "up", "-d")
	w.eventually("initdb is at work", func() bool {
		begun, _ := filepath.Glob(filepath.Join(w.data, "clusters/*/db/building/PG_VERSION"))
		return len(begun) > 0
	})
	w.killSupervisor()
	equal(t, "exit code", up.wait(), 0)
	equal(t, "query", w.sql("select current_database()"), "shop")
	equal(t, "what is in the cluster's folder", len(w.stateFiles("clusters/*/db/*")), 1)
}

func TestDataOfAnotherVersionIsLeftAlone(t *testing.T) {
	major := needPostgres(t).Major
	w := newPostgresWorld(t, fmt.Sprintf("postgres: {db: {data_dir: old, version: %d}}\nprocesses: {web: {command: sleep 600}}", major))
	w.write("old/PG_VERSION", "9\n")
	contains(t, w.exits(1, "up", "-d").stderr, "holds PostgreSQL 9 data", fmt.Sprint("asks for ", major), "pg_upgrade")
	w.edit(fmt.Sprint(", version: ", major), "")
	contains(t, w.exits(1, "up", "-d").stderr, "needs PostgreSQL 9", fmt.Sprint(major), " install ")
	w.edit("data_dir: old", "data_dir: absent")
	contains(t, w.exits(1, "up", "-d").stderr, "holds no cluster")
	entries, _ := os.ReadDir(w.path("old"))
	equal(t, "files", len(entries), 1)
	equal(t, "it was initialised", exists(w.path("absent")), false)
	equal(t, "the rest", w.resource("web").State, reconcile.Ready)
}

func TestNoLoginLeadsToAnotherServerOnThePort(t *testing.T) {
	port := freePort()
	w := newPostgresWorld(t, fmt.Sprintf("postgres: {db: {port: %d}}\nprocesses: {api: {command: sleep 600, env: {URL: '${{ db.url }}'}}}", port))
	w.stranger(port)
	contains(t, w.exits(1, "exec", "--", "psql").stderr, "would reach that instead")
	contains(t, w.exits(1, "up", "-d").stderr, "api is blocked", "db is blocked")
}

func TestNoSettingLocksPaddockOutOrLoops(t *testing.T) {
	w := newPostgresWorld(t, "postgres: {db: {settings: {ident_file: pg_ident.conf, default_transaction_read_only: on}, databases: {shop: {}}}}")
	w.run("up", "-d")
	w.edit("default_transaction_read_only: on", "work_mem: 5MB")
	w.run("up", "-d")
	w.wantNoDiff()

	w.run("down")
	data := w.clusterData()
	must(t, os.Rename(data, data+"-moved"))
	contains(t, w.exits(1, "up", "-d").stderr, "its data is missing")
	equal(t, "a new cluster was made", exists(data), false)
}
