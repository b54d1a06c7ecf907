package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const oneDatabase = "postgres: {db: {databases: {shop: {}}}}"

// withRow is a stopped cluster whose table t holds 42.
func withRow(t *testing.T, file string) *world {
	w := newPostgresWorld(t, file)
	w.run("up", "-d")
	w.sql("create table t as select 42 x")
	w.run("down")
	return w
}

func (w *world) rowAfterUp() string {
	w.t.Helper()
	w.run("up", "-d")
	defer w.run("down")
	return w.sql("select x from t")
}

func TestACopiedOrMovedDataDirectoryUsesItsOwnCluster(t *testing.T) {
	w := withRow(t, oneDatabase)
	copied, moved := filepath.Join(w.root, "copied"), filepath.Join(w.root, "moved")
	must(t, w.command(t.Context(), "cp", "-a", w.data, copied).Run())
	inCopy := w.with("PADDOCK_DATA_DIR=" + copied)
	t.Cleanup(func() { inCopy.try("down", "--force") })
	inCopy.run("up", "-d")
	inCopy.sql("update t set x = 0")
	inCopy.run("down", "--delete-data", "--yes")

	must(t, os.Rename(w.data, moved))
	equal(t, "the original's row", w.with("PADDOCK_DATA_DIR="+moved).rowAfterUp(), "42")
}

func TestPruneKeepsWhatAProjectStillNames(t *testing.T) {
	w := withRow(t, "postgres: {db: {password: secret-1, databases: {shop: {}}}}")
	cluster := filepath.Join(w.data, "clusters", w.status().Project.ID, "db", "data")
	other := w.in("other")
	other.write("paddock.yaml", "postgres: {db: {data_dir: "+cluster+", user: postgres, password: secret-1, port: auto, databases: {shop: {}}}}")
	equal(t, "the row", other.rowAfterUp(), "42")

	must(t, os.RemoveAll(w.dir))
	contains(t, other.run("prune", "--data", "--yes").stderr, "is kept, since "+other.dir+" names it")
	equal(t, "the row after prune", other.rowAfterUp(), "42")
}

func TestPruneKeepsTheDataOfAnUnmountedDisk(t *testing.T) {
	w := newWorld(t, "")
	project := w.in("disk/shop")
	project.write("paddock.yaml", "processes: {a: {command: sleep 600, data: true, setup: 'echo x > $DATA_DIR/x'}}")
	project.run("up", "-d")
	contains(t, w.try("doctor").stdout, " B for "+project.dir)
	must(t, os.RemoveAll(filepath.Dir(project.dir)))

	contains(t, w.run("prune", "--data", "--yes").all(), "Pruned "+project.dir, "its parent folder is missing too")
	contains(t, w.run("prune").stdout, " B of data is kept for "+project.dir)
	contains(t, w.run("prune", "--data", "--yes", "--project", project.dir).stderr, "Deleted")
}

func TestPruneLeavesAServerThatAnotherProjectWants(t *testing.T) {
	w := withRow(t, "postgres: {db: {password: secret-1}}")
	first, second := w.in("first"), w.in("second")
	must(t, os.Rename(filepath.Join(w.data, "clusters", w.status().Project.ID, "db", "data"), first.path("pg")))
	file := fmt.Sprintf("postgres: {db: {data_dir: pg, user: postgres, password: secret-1, port: %d}}", freePort())
	first.write("paddock.yaml", file)
	first.run("up", "-d")

	second.write("paddock.yaml", file)
	must(t, os.Rename(first.path("pg"), second.path("pg")))
	second.run("up", "-d")
	must(t, os.RemoveAll(first.dir))
	second.run("prune")
	equal(t, "the row", second.sql("select x from t"), "42")
}

func TestALostClusterRecordLosesNothing(t *testing.T) {
	w := withRow(t, oneDatabase)
	id := w.status().Project.ID
	spoil := func() {
		must(t, os.WriteFile(filepath.Join(w.data, "clusters", id, "db.json"), []byte(`{"vers`), 0o600))
	}
	spoil()
	// This loses the key from which paddock's own password came.
	must(t, os.RemoveAll(filepath.Join(w.data, "projects", id)))
	w.run("up", "-d")
	equal(t, "the row", w.sql("select x from t"), "42")
	w.run("db", "snapshot", "first")
	w.run("down")
	contains(t, w.exits(3, "down", "--delete-data").stderr, "database shop (", "snapshot first of shop (", "MiB)")

	spoil()
	w.run("down", "--delete-data", "--yes")
	equal(t, "the cluster is left", exists(filepath.Join(w.data, "clusters", id)), false)
}

// PADDOCK_TEST_INIT_ROUNDS sets how many kills there are.
func TestAnInitScriptIsWholeOrAbsentWhateverIsKilled(t *testing.T) {
	const file = "postgres: {db: {roles: {app: {}}, databases: {old: {}}}}\nprocesses: {api: {command: sleep 600, needs: [db]}}"
	w := newPostgresWorld(t, file)
	w.run("up", "-d")
	w.sql("create table t as select 42 x")
	w.write("init.sql", "create role reader;\ncreate table t as select 1 x;\nselect pg_sleep(0.15);\ninsert into t values (2);\ngrant select on t to reader;\n")
	random := rand.New(rand.NewPCG(1, 2))
	for round := range cmp.Or(atoi(os.Getenv("PADDOCK_TEST_INIT_ROUNDS")), 3) {
		name := fmt.Sprint("shop", round)
		w.write("paddock.yaml", strings.Replace(file, "old: {}", "old: {}, "+name+": {owner: app, init: [init.sql]}", 1))
		up := w.start("paddock", "up", "-d")
		w.eventually("the script runs", func() bool { return len(w.processes("psql")) > 0 || !up.running() })
		time.Sleep(time.Duration(random.IntN(250)) * time.Millisecond)
		kill(w.processes([]string{"paddock serve", "psql", "paddock up"}[round%3])...)
		if up.wait() != 0 {
			w.run("up", "-d")
		}
		equal(t, fmt.Sprint("the rows in round ", round), w.sql("select sum(x) from t", "-d", name), "3")
		equal(t, "the owner is a superuser", w.sql("select rolsuper from pg_roles where rolname = 'app'"), "f")
		w.sql("drop database " + name)
	}
	equal(t, "the earlier row", w.sql("select x from t"), "42")
}

func TestAResetRunsEveryJobAgain(t *testing.T) {
	w := newPostgresWorld(t, `
postgres: {db: {databases: {shop: {init: [init.sql]}}}}
processes: {migrate: {command: echo x >> runs, once: true, needs: [db]}}
`)
	w.write("init.sql", "create role reader;\n")
	w.run("up", "-d")
	w.edit("shop: {", "another: {}, shop: {")
	w.run("up", "-d")
	equal(t, "the runs once a database is added", w.read("runs"), "x\n")
	w.run("db", "reset", "shop", "--yes")
	w.run("up", "-d")
	equal(t, "the runs after a reset", w.read("runs"), "x\nx\n")
	w.sql("drop database shop")
	w.run("up", "-d")
	equal(t, "the runs after a drop", w.read("runs"), "x\nx\nx\n")
	w.wantNoDiff()
}

func TestASuspendedServerOrALostPIDFileConverges(t *testing.T) {
	w := withRow(t, oneDatabase)
	pidFile := filepath.Join(w.data, "clusters", w.status().Project.ID, "db", "data", "postmaster.pid")
	must(t, os.WriteFile(pidFile, nil, 0o644))
	w.run("up", "-d")
	first := w.pid("db")
	must(t, os.Remove(pidFile))
	second := w.awaitNewPID("db", first)
	equal(t, "the row", w.sql("select x from t"), "42")

	must(t, syscall.Kill(*second.PID, syscall.SIGSTOP))
	w.run("down", "--force")
	equal(t, "what is left", len(w.processes(needPostgres(t).Dir)), 0)
}

func TestInitTakesWhatAContainerImageTakes(t *testing.T) {
	w := newPostgresWorld(t, `
postgres:
  db:
    locale: C
    roles: {app: {password: pass…word, createdb: true}}
    databases: {shop: {owner: app, extensions: [pg_trgm]}, template1: {extensions: [citext]}}
processes: {api: {command: 'true', enabled: false, env: {URL: '${{ db.url }}'}}}
`)
	w.run("up", "-d")
	equal(t, "the collation", w.sql("select datcollate from pg_database where datname = 'shop'"), "C")
	equal(t, "the login", w.run("exec", "api", "--", "sh", "-c", needPostgres(t).Program("psql")+` "$URL" -XAtc 'select current_database()'`).stdout, "shop\n")
	// A test runner makes its database as the owner, from template1.
	w.sql("create database test_shop")
	equal(t, "a new database's extension", w.sql("select 'A'::citext = 'a'", "-d", "test_shop"), "t")
	w.sql("comment on extension pg_trgm is 'as a dump does'; create table a as select 1 x")

	w.write("init/2.sql", "create table b as select 2 x;")
	w.write("init/3.sh", `psql -v ON_ERROR_STOP=1 --username "$POSTGRES_USER" --dbname "$POSTGRES_DB" -c 'create table c as select a.x + b.x x from a, b'`)
	w.write("init/README", "not a script")
	w.run("exec", "--", "sh", "-c", "gzip init/2.sql && pg_dump -Fc -t a > init/1.dump")
	w.edit("shop: {", "made: {owner: app, init: [init]}, shop: {")
	w.edit("db.url", "db.databases.shop.url")
	w.run("up", "-d")
	equal(t, "what all three made", w.sql("select x from c", "-d", "made"), "3")
}

func TestAnExistingClusterWithAModestUserAndItsConfigurationElsewhere(t *testing.T) {
	w := newPostgresWorld(t, "postgres: {db: {}}")
	w.run("up", "-d")
	w.sql("create role modest login createdb createrole password 'secret-1'")
	w.run("down")
	cluster := filepath.Join(w.data, "clusters", w.status().Project.ID, "db", "data")
	other := w.in("other")
	other.write("conf/postgresql.conf", "unix_socket_directories = ''")
	must(t, os.Remove(filepath.Join(cluster, "postgresql.conf")))
	must(t, os.WriteFile(filepath.Join(cluster, "postmaster.opts"), fmt.Appendf(nil, `postgres "-D" %q "-c" "config_file=%s"`, cluster, other.path("conf/postgresql.conf")), 0o600))
	other.write("paddock.yaml", "postgres: {db: {data_dir: "+cluster+", port: auto, user: modest, password: secret-1, roles: {app: {}}, databases: {shop: {owner: app}}}}")
	other.run("up", "-d")
	equal(t, "the owner", other.sql("select pg_get_userbyid(datdba) from pg_database where datname = 'shop'"), "app")
}

func TestDoctorKnowsPostgresFromAShimAndMissesAnExtension(t *testing.T) {
	w := newPostgresWorld(t, "postgres: {db: {databases: {shop: {extensions: [pg_trgm, no_such]}}}}")
	w.write("shims/postgres", "#!/bin/sh\necho 2026.1.1 linux-x64\n")
	must(t, os.Chmod(w.path("shims/postgres"), 0o755))
	said := w.with("PATH="+w.path("shims")+":"+os.Getenv("PATH")).exits(1, "doctor").stdout
	contains(t, said, "the extension no_such is not installed")
	lacks(t, said, "2026 in")
	lacks(t, said, "pg_trgm")
}
