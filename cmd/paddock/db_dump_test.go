package main

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

// file_fdw is an extension that only a superuser can create.
const extendedShop = `
postgres:
  db:
    roles: {app: {}, auditor: {}}
    databases:
      shop: {owner: app, extensions: [citext, file_fdw], init: [shop.sql]}
`

const (
	countUsers = "select count(*) from users"
	// leftovers counts scratch databases and roles, and an owner that has become a superuser.
	leftovers = `select (select count(*) from pg_database where datname like 'paddock\_scratch%') +
		(select count(*) from pg_roles where rolname like 'paddock\_scratch%' or rolname = 'app' and rolsuper)`
)

func TestDumpAndLoad(t *testing.T) {
	w := newPostgresWorld(t, extendedShop)
	w.write("shop.sql", shopSchema+`grant select on users to auditor; create foreign data wrapper dummy;
		create table audits (); alter table audits owner to auditor;`)
	w.run("up", "-d")
	w.run("db", "execute", "alter database shop set work_mem = '5MB'")
	const state = `select (select count(*) from users), current_setting('work_mem'), has_table_privilege('auditor', 'users', 'select'),
		(select pg_get_userbyid(relowner) from pg_class where relname = 'users'), (select pg_get_userbyid(extowner) from pg_extension where extname = 'file_fdw')`
	const asDumped = `[[2,"5MB",true,"app","app"]]`

	w.step("each format loads", func(t *testing.T, w *world) {
		for name, start := range map[string]string{"a.sql": "--", "a.sql.gz": "\x1f\x8b", "a.dump": "PGDMP"} {
			w.run("db", "dump", name)
			equal(t, name, strings.HasPrefix(w.read(name), start), true)
			w.run("db", "execute", "delete from users")
			w.run("db", "load", name, "--yes")
			equal(t, name, w.dbRows(state), asDumped)
		}
		equal(t, "another owner", w.dbRows("select tableowner from pg_tables where tablename = 'audits'"), `[["auditor"]]`)
		w.shell("paddock db dump --format custom | gzip | paddock db load - -d copy")
		equal(t, "from a pipe", w.dbRows(countUsers, "-d", "copy"), "[[2]]")
		w.exits(3, "db", "load", "a.sql")
		w.exits(3, "db", "load", "a.sql", "-d", "postgres", "--yes")
	})

	w.step("a failed load changes nothing", func(t *testing.T, w *world) {
		half := func(name string) string { return w.read(name)[:len(w.read(name))/2] }
		for _, bad := range [][2]string{
			{"", "holds no SQL"}, {half("a.sql"), "cut short"}, {half("a.sql.gz"), "cut short"}, {half("a.dump"), "pg_restore"},
			{"create table t ();\nselect nonsense;", "line 2: ERROR"}, {"drop database shop with (force);", "beyond the database"},
		} {
			w.write("bad", bad[0])
			contains(t, w.exits(1, "db", "load", "bad", "--yes").stderr, "as it was", bad[1])
		}
		equal(t, "state", w.dbRows(state), asDumped)
		equal(t, "leftovers", w.dbRows(leftovers), "[[0]]")
	})

	w.step("a load holds up no other tool, and can be interrupted", func(t *testing.T, w *world) {
		w.write("slow", "select pg_sleep(600);")
		load := w.start("paddock", "db", "load", "slow", "--yes")
		w.eventually("it is under way", func() bool { return w.dbRows(leftovers) == "[[2]]" })
		w.run("db", "drop", "copy", "--yes")
		equal(t, "its database is spared", w.dbRows(leftovers), "[[2]]")
		load.signal(syscall.SIGINT)
		equal(t, "exit code", load.wait(), 1)
		contains(t, load.text(), "as it was", "interrupted")
		equal(t, "leftovers", w.dbRows(leftovers), "[[0]]")
	})

	w.step("a dump from elsewhere loads", func(t *testing.T, w *world) {
		w.write("foreign", strings.NewReplacer("TO app;", "TO deploy;", "TO auditor;", `TO "BI team";`).Replace(w.read("a.sql")))
		contains(t, w.run("db", "load", "foreign", "--yes").stderr, "BI team, deploy")
		equal(t, "state", w.dbRows(state), `[[2,"5MB",false,"app","app"]]`)
	})

	w.step("an unanswered question holds up nothing", func(t *testing.T, w *world) {
		load, toLoad := w.onTerminal("db", "load", "a.sql")
		drop, toDrop := w.onTerminal("db", "drop", "shop")
		load.await("Go on?")
		drop.await("Go on?")
		w.run("db", "snapshot")
		fmt.Fprintln(toDrop, "n")
		equal(t, "the drop", drop.wait(), 3)
		fmt.Fprintln(toLoad, "y")
		equal(t, "the load", load.wait(), 0)
		load.await("Loading shop: ")
	})

	w.step("psql loads it as the owner", func(t *testing.T, w *world) {
		w.run("db", "execute", "drop table audits; drop foreign data wrapper dummy")
		w.run("db", "dump", "a.sql")
		w.write("shop.sql", "")
		w.run("db", "reset", "--yes")
		w.run("db", "psql", "--", "-v", "ON_ERROR_STOP=1", "-f", "a.sql")
		equal(t, "users", w.dbRows(countUsers), "[[2]]")
	})
}
