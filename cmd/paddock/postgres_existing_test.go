package main

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

// A handMade is a cluster that paddock did not make.
type handMade struct {
	w       *world
	dataDir string
	port    int
	account *syscall.Credential
}

func (w *world) makeByHand() handMade {
	home := w.in("by hand").dir
	c := handMade{w: w, dataDir: filepath.Join(home, "data"), port: freePort()}
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		must(w.t, err)
		c.account = &syscall.Credential{Uid: uint32(atoi(nobody.Uid)), Gid: uint32(atoi(nobody.Gid))}
		must(w.t, os.Chown(home, atoi(nobody.Uid), atoi(nobody.Gid)))
	}
	c.run("initdb", "--no-sync", "--auth", "trust", "--username", "boss")
	settings := fmt.Sprintf("port = %d\nunix_socket_directories = ''\nfsync = off\n", c.port)
	must(w.t, os.WriteFile(filepath.Join(c.dataDir, "postgresql.auto.conf"), []byte(settings), 0o600))
	w.t.Cleanup(func() {
		if c.running() {
			c.run("pg_ctl", "stop")
		}
	})
	return c
}

func (c handMade) run(program string, args ...string) {
	c.w.t.Helper()
	cmd := c.w.command(context.Background(), needPostgres(c.w.t).Program(program), append(args, "-D", c.dataDir)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: c.account}
	if output, err := cmd.CombinedOutput(); err != nil {
		c.w.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func (c handMade) running() bool {
	postmaster, _ := probes.ReadPostmaster(c.dataDir)
	return postmaster.Running
}

func (c handMade) file(rest string) string {
	return fmt.Sprintf("postgres:\n  db: {data_dir: %q, user: boss%s}\n", c.dataDir, rest)
}

func TestAnExistingClusterIsFollowedAndLeftAsItWas(t *testing.T) {
	w := newPostgresWorld(t, "")
	c := w.makeByHand()
	w.write("paddock.yaml", c.file(", roles: {boss: {}}, databases: {added: {}}"))
	other := freePort()
	c.run("pg_ctl", "start", "-l", c.dataDir+".log", "-o", fmt.Sprint("-p ", other))
	equal(t, "port before any up", *w.awaitState("db", reconcile.Ready).Port, other)
	w.run("up", "-d")
	equal(t, "what was not declared", w.sql("select rolsuper, rolpassword is null from pg_authid where rolname = 'boss'"), "t|t")
	equal(t, "roles", w.sql("select count(*) from pg_roles where rolname ~ 'paddock'"), "0")

	c.run("pg_ctl", "stop")
	w.awaitState("db", reconcile.Stopped)
	contains(t, w.run("logs").stdout, "database system is shut down")
	c.run("pg_ctl", "start", "-l", c.dataDir+".log")
	equal(t, "port", *w.awaitState("db", reconcile.Ready).Port, c.port)
	contains(t, w.run("down", "--delete-data", "--yes").stderr, "paddock did not start it")
	equal(t, "it runs", c.running(), true)

	c.run("pg_ctl", "stop")
	pidFile, foreign := filepath.Join(c.dataDir, "postmaster.pid"), "1\n/var/lib/postgresql/data\n"
	must(t, os.WriteFile(pidFile, []byte(foreign), 0o644))
	contains(t, w.exits(1, "up", "-d").stderr, "perhaps in a container")
	after, _ := os.ReadFile(pidFile)
	equal(t, "a file that is not provably stale", string(after), foreign)
}

func TestAnExistingClusterIsStoppedByItsLastUser(t *testing.T) {
	w := newPostgresWorld(t, "")
	c, second := w.makeByHand(), w.in("second")
	w.write("paddock.yaml", c.file(", settings: {max_connections: 31, search_path: 'a, b'}"))
	second.write("paddock.yaml", c.file(""))
	w.run("up", "-d")
	equal(t, "port", w.port("db"), c.port)
	equal(t, "settings", w.sql("select current_setting('max_connections'), current_setting('search_path')"), "31|a, b")
	w.wantNoDiff()
	second.run("up", "-d")
	contains(t, w.run("down").stderr, "another project wants it")
	equal(t, "it runs", c.running(), true)
	second.run("down")
	equal(t, "it runs after the last down", c.running(), false)

	w.edit("max_connections: 31", "shared_preload_libraries: nosuch")
	contains(t, w.exits(1, "up", "-d").stderr, "FATAL:", "nosuch")
	w.edit("nosuch", "''")
	w.run("up", "-d")
	w.wantNoDiff()
	w.write("paddock.yaml", "processes: {web: {command: sleep 600}}")
	contains(t, w.run("diff").stdout, "- forget db")
	w.run("up", "-d")
	w.run("down")
	equal(t, "it runs after leaving the file", c.running(), true)
}

func TestTwoProjectsCreateOneDatabaseInTurn(t *testing.T) {
	w := newPostgresWorld(t, "")
	c, second := w.makeByHand(), w.in("second")
	c.run("pg_ctl", "start", "-l", c.dataDir+".log")
	for _, project := range []*world{w, second} {
		project.write("paddock.yaml", c.file(", databases: {shop: {init: [seed.sql]}}"))
	}
	// The first build lasts until the second project waits for it.
	w.write("seed.sql", `\! touch building
do $$ begin while not exists (select from pg_locks where locktype = 'advisory' and not granted) loop perform pg_sleep(0.01); end loop; end $$;`)
	second.write("seed.sql", "select 'it ran twice'::int;")
	first := w.start("paddock", "up", "-d")
	w.eventually("the first builds", func() bool { return exists(w.path("building")) })
	second.run("up", "-d")
	equal(t, "the first one's exit code", first.wait(), 0)
}
