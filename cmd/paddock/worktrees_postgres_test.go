package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const clusterInWorktrees = `
worktrees: {}
env_file: {path: .env, required: false}
postgres:
  db: {roles: {app: {}}, databases: {shop: {owner: app, init: [first.sql]}}}
processes:
  migrate: {command: psql -Xf migration.sql, once: true, needs: [db], env: {PGDATABASE: shop, PGHOST: '${{ db.host }}', PGPORT: '${{ db.port }}', PGUSER: app, PGPASSWORD: '${{ db.password }}'}}
`

func newMainCheckout(t *testing.T) *world {
	main := newPostgresWorld(t, clusterInWorktrees)
	main.write("first.sql", "create table t (v text); insert into t values ('first');")
	main.write("migration.sql", "")
	main.commitAll()
	main.run("up", "-d")
	main.sql("insert into t values ('mine')")
	return main
}

func (w *world) addBranchWithMigration(name string) *world {
	branch := w.addWorktree(name)
	branch.write("migration.sql", "insert into t values ('"+name+"')")
	return branch
}

func (w *world) tableRows() string {
	w.t.Helper()
	return w.sql("select string_agg(v, ' ') from t")
}

func TestAClusterIsCopiedRunningOrStopped(t *testing.T) {
	main := newMainCheckout(t)
	pid, url := main.pid("db"), main.run("db", "url").stdout
	main.sql("create subscription s connection 'host=127.0.0.1 port=1' publication p with (connect = false); update pg_subscription set subenabled = true", "-d", main.superuserURL())

	one := main.addBranchWithMigration("one")
	one.run("up", "-d")
	equal(t, "its rows", one.tableRows(), "first mine one")
	equal(t, "it has the main checkout's password", one.sql(`\echo `+"`printenv PGPASSWORD`") == main.sql(`\echo `+"`printenv PGPASSWORD`"), false)
	equal(t, "its subscriptions that are on", one.sql("select count(subname) from pg_subscription where subenabled"), "0")
	one.wantNoDiff()

	main.sql("insert into t values ('later')")
	one.run("pull", "--yes")
	equal(t, "its rows after a pull", one.tableRows(), "first mine later one")
	one.run("check")
	equal(t, "the main checkout's pid", main.pid("db"), pid)
	equal(t, "its url", main.run("db", "url").stdout, url)
	equal(t, "its rows", main.tableRows(), "first mine later")
	equal(t, "its slots", main.sql("select count(*) from pg_replication_slots"), "0")

	main.run("down")
	two := main.addBranchWithMigration("two")
	two.run("up", "-d")
	equal(t, "the rows of a copy of files", two.tableRows(), "first mine later two")
}

func TestACopyThatAPowerCutMayHaveTornIsMadeAgain(t *testing.T) {
	feature := newMainCheckout(t).addBranchWithMigration("feature")
	feature.run("up", "-d")
	feature.sql("insert into t values ('doubtful')")
	feature.run("down")
	mark := filepath.Join(feature.stateFiles("clusters/feature-*/db/data")[0], "paddock.unsynced")
	if _, err := os.Stat(mark); err == nil {
		t.Fatal("down returned before the copy was on the disk")
	}

	must(t, os.WriteFile(mark, []byte(`{"version": 1, "data": {"boot": "an earlier one"}}`), 0o600))
	contains(t, feature.run("up", "-d").stderr, "the machine went down before its copy was on the disk")
	equal(t, "its rows", feature.tableRows(), "first mine feature")
	equal(t, "what is set aside", len(feature.stateFiles("clusters/feature-*/db/replaced-*")), 1)
	feature.eventually("the new copy is on the disk", func() bool { _, err := os.Stat(mark); return err != nil })
}

func (w *world) superuserURL() string {
	w.t.Helper()
	var kept struct {
		Kept struct {
			Password string `json:"admin_password"`
		} `json:"data"`
	}
	text, err := os.ReadFile(w.stateFiles("clusters/project-*/db.json")[0])
	must(w.t, err)
	must(w.t, json.Unmarshal(text, &kept))
	return fmt.Sprintf("postgres://paddock_admin:%s@127.0.0.1:%d/shop", kept.Kept.Password, w.port("db"))
}

func TestNoWorktreeChangesTheMainCheckoutsRows(t *testing.T) {
	main := newMainCheckout(t)
	pid, feature := main.pid("db"), main.addBranchWithMigration("feature")

	main.write(".env", "DATABASE_URL="+main.run("db", "url").stdout)
	contains(t, feature.exits(1, "up", "-d", "migrate").stderr, "DATABASE_URL in the main checkout's .env holds port")
	main.write(".env", "")
	feature.run("down", "--delete-data", "--yes")

	main.write("paddock.override.yaml", fmt.Sprintf("postgres: {db: {data_dir: %q}}", main.stateFiles("clusters/project-*/db/data")[0]))
	contains(t, feature.exits(1, "up", "-d").stderr, "is outside this worktree")
	must(t, os.Remove(main.path("paddock.override.yaml")))

	feature.edit("worktrees: {}", "worktrees: {share: [db]}")
	contains(t, feature.run("up", "-d").stderr, "is skipped, since it would work on the main checkout's db")
	equal(t, "the shared rows", feature.tableRows(), "first mine")
	feature.wantNoDiff()
	for _, command := range []string{"db reset", "db restore", "db drop shop", "db load first.sql", "db upgrade", "pull db"} {
		contains(t, feature.exits(3, append(strings.Fields(command), "--yes")...).stderr, "db is shared")
	}
	agent := feature.agent("--here")
	contains(t, agent.call("execute", `{"application_id": "db", "sql": "delete from t"}`), "read-only here")
	contains(t, agent.call("start_application", `{"application_id": "migrate"}`), "read-only here")
	contains(t, agent.call("query", `{"application_id": "db", "sql": "select v from t"}`), "mine")
	feature.run("down", "--delete-data", "--yes")

	feature.edit("{share: [db]}", "{}")
	space := filepath.Join(filepath.Dir(main.stateFiles("clusters/project-*/db/data")[0]), "space")
	main.sql(fmt.Sprintf("copy (select 1) to program 'mkdir %s'", space), "-d", main.superuserURL())
	main.sql(fmt.Sprintf("create tablespace outside location '%s'", space), "-d", main.superuserURL())
	contains(t, feature.try("diff").all(), "starts empty, since the main checkout's has a tablespace")

	equal(t, "the main checkout's rows", main.tableRows(), "first mine")
	equal(t, "its pid", main.pid("db"), pid)

	// Named, the job runs on what is shared.
	feature.edit("worktrees: {}", "worktrees: {share: [db]}")
	feature.run("start", "migrate")
	equal(t, "the rows once it is named", main.tableRows(), "first mine feature")
}

// PADDOCK_TEST_COPY_ROUNDS sets how many kills there are.
func TestACopyIsWholeOrAbsentWhateverIsKilled(t *testing.T) {
	main := newMainCheckout(t)
	feature, random := main.addWorktree("feature"), rand.New(rand.NewPCG(1, 1))
	pid, want, took := main.pid("db"), main.tableRows(), time.Second
	for round := range cmp.Or(atoi(os.Getenv("PADDOCK_TEST_COPY_ROUNDS")), 3) {
		args := []string{"pull", "--yes"}
		if round%2 == 0 {
			feature.run("down", "--delete-data", "--yes")
			args = []string{"up", "-d"}
		}
		began, command := time.Now(), feature.start("paddock", args...)
		if round > 0 {
			time.Sleep(time.Duration(random.Int64N(int64(took))))
			program := needPostgres(t).Program("pg_basebackup")
			kill(feature.processes([]string{"paddock serve", program, "paddock " + args[0]}[round%3])...)
		}
		if command.wait() != 0 {
			feature.run(args...)
		} else if round == 0 {
			took = time.Since(began)
		}
		feature.run("up", "-d")
		equal(t, fmt.Sprint("the rows in round ", round), feature.tableRows(), want)
	}
	main.eventually("no slot is left on the source", func() bool { return main.sql("select count(*) from pg_replication_slots") == "0" })
	equal(t, "the main checkout's pid", main.pid("db"), pid)
}
