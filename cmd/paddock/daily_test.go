//go:build unix

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

func TestALentProcessIsTheUsersUntilItEnds(t *testing.T) {
	w := newWorld(t, `
processes:
  api: {command: exec fixture serve, port: auto, hostname: true, env: {WHO: paddock}}
  web: {command: exec fixture serve, port: auto, needs: [api], env: {API: '${{ api.url }}'}}
  store: {command: exec sleep 600, data: true}
`)
	w.run("up", "-d")
	web, port := w.pid("web"), w.port("api")
	contains(t, w.exits(3, "lend", "store").stderr, "keeps data")

	// The server is a child of the borrower, as under a debugger.
	borrower := w.start("paddock", "lend", "api", "--", "sh", "-c", "WHO=me fixture serve -mine; :")
	w.eventually("it is lent", func() bool { r := w.resource("api"); return r.Lent && r.State == reconcile.Ready })
	contains(t, visit(w.publicURL("api")+"/env/WHO"), "me")
	contains(t, w.exits(3, "lend", "api").stderr, "is lent to pid")
	w.killSupervisor()
	w.run("up", "-d")
	w.wantNoDiff()
	equal(t, "who answers after an up", w.variable("api", "WHO"), "me")

	borrower.signal(syscall.SIGKILL)
	borrower.wait()
	w.run("up", "-d")
	equal(t, "who answers while its child lives", w.variable("api", "WHO"), "me")
	kill(w.awaitProcess("fixture serve -mine"))
	w.eventually("it is back", func() bool { r := w.resource("api"); return !r.Lent && r.State == reconcile.Ready })
	equal(t, "who answers afterwards", w.variable("api", "WHO"), "paddock")
	equal(t, "its port", w.port("api"), port)
	equal(t, "the dependent's pid", w.pid("web"), web)

	contains(t, w.run("lend", "api").stderr, "is yours to run on port")
	equal(t, "the port is free", listening(port), false)
	mine := w.stranger(port)
	w.run("down")
	equal(t, "the user's server outlasts down", mine.running(), true)
	mine.signal(syscall.SIGKILL)
}

func TestAScheduleNeverOverlapsOrDoubles(t *testing.T) {
	w := newWorld(t, `
processes:
  yearly: {command: 'echo >> yearly', schedule: "0 0 1 1 *"}
  often: {command: 'echo begins >> often; while test -e hold; do sleep 0.02; done; echo ends >> often', schedule: "@every 1s"}
`)
	w.write("hold", "")
	w.run("up", "-d")
	equal(t, "its next run", w.resource("yearly").NextRun.YearDay(), 1)
	equal(t, "it has an exit code before its first run", w.resource("yearly").ExitCode != nil, false)
	w.eventually("it runs", func() bool { return w.read("often") == "begins\n" })
	w.killSupervisor()
	w.run("start", "yearly")
	w.eventually("two runs are overdue", func() bool { return time.Since(*w.resource("often").NextRun) > time.Second })
	equal(t, "its runs meanwhile", w.read("often"), "begins\n")

	// Suspended, it misses more of them.
	supervisor := w.awaitProcess("paddock serve")
	must(t, unit.Signal(supervisor.Identity, syscall.SIGSTOP))
	must(t, os.Remove(w.path("hold")))
	w.eventually("it has ended", func() bool { return w.read("often") == "begins\nends\n" })
	resumed := time.Now()
	must(t, unit.Signal(supervisor.Identity, syscall.SIGCONT))
	w.eventually("it has run again", func() bool { return strings.Count(w.read("often"), "ends") >= 3 })
	w.run("stop", "often")
	if runs, most := strings.Count(w.read("often"), "begins"), 3+int(time.Since(resumed).Seconds()); runs > most {
		t.Errorf("it ran %d times, where %d were due", runs, most)
	}
	lacks(t, w.read("often"), "begins\nbegins")

	equal(t, "it has an exit code after a run", w.resource("yearly").ExitCode != nil, true)
	w.edit(">> yearly", ">> yearly; :")
	w.run("up", "-d", "yearly")
	equal(t, "runs by name, and none for an edit", w.read("yearly"), "\n")

	equal(t, "a stop between runs", w.run("stop", "yearly").stderr, "The schedule of yearly is stopped.\n")
	equal(t, "a second stop", w.run("stop", "yearly").stderr, "Nothing was running.\n")
	w.run("up", "-d", "yearly")
	contains(t, w.run("down", "--all").stdout, ": yearly\n")
}

func TestAnIncludedFileIsWatchedAndReviewed(t *testing.T) {
	w := newWorld(t, "worktrees: {}\ninclude: [inner, ../beside]\n")
	w.write("inner/paddock.yaml", "processes: {api: {command: exec fixture serve, port: auto, env: {V: one}}}\n")
	w.write("../beside/paddock.yaml", "processes: {job: {command: pwd, once: true}}\n")
	w.commitAll()
	w.run("up", "-d", "--watch")
	pid := w.pid("api")
	w.write("inner/paddock.yaml", "processes: {api: {command: exec fixture serve, port: auto, env: {V: two}}}\n")
	w.awaitNewPID("api", pid)
	contains(t, w.run("diff", "--base", "HEAD").stdout, "api", "env.V: one -> two")

	feature := w.addWorktree("trees/feature")
	contains(t, feature.run("up", "-d").stderr, "it includes the main checkout's")
	contains(t, feature.run("logs", "job").stdout, w.root+"/beside")
	feature.run("check", "--spec")
}

func TestAComposeFileOfDatabasesNeedsNoEngine(t *testing.T) {
	need(t, "redis-server")
	w := newPostgresWorld(t, "").with("PADDOCK_CONTAINER_ENGINE=none")
	w.write("compose.yaml", `
services:
  db:
    image: postgres
    environment: {POSTGRES_USER: app, POSTGRES_PASSWORD: letmein}
    volumes: [./init.sql:/docker-entrypoint-initdb.d/init.sql]
  cache: {image: 'redis:alpine'}
`)
	w.write("init.sql", "create role reader; grant connect on database app to reader; create table t as select current_user || ' in ' || current_database() as v")
	w.run("init", "--force")
	w.run("up", "-d")
	equal(t, "the init script's row", w.tableRows(), "app in app")
	contains(t, w.run("db", "url").stdout, "app:letmein@")
}
