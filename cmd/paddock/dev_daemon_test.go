package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

func TestADevDaemonConverges(t *testing.T) {
	w := newPaseoWorld(t, "dev_daemons:\n  dev:\n    port: PORT\n    plugins: [hello]\n")
	w.writePlugin("hello", "hello", `console.log("first")`)
	w.writePlugin("other", "other", "")
	contains(t, w.run("up", "-d").stdout, "http://127.0.0.1:")
	w.wantNoDiff()
	pid := w.pid("dev")
	equal(t, "the daemon that ppd means here", w.daemonStatus().Record.PID, pid)

	w.writePlugin("hello", "hello", `throw new Error("broken")`)
	contains(t, *w.awaitState("dev", reconcile.Unhealthy).Reason, "hello", "broken")
	w.writePlugin("hello", "hello", `console.log("second")`)
	w.awaitState("dev", reconcile.Ready)
	contains(t, w.run("logs", "dev").stdout, "[hello] first", "[hello] second", "hello: running (reloaded)")

	w.run("ppd", "paseo", "--", "plugin", "remove", "hello", "--json")
	contains(t, w.run("diff").stdout, "~ update dev", "plugins.hello")
	w.run("up", "-d")
	w.edit("plugins: [hello]", "plugins: [other]\n    workspace: .")
	contains(t, w.run("diff").stdout, "~ update dev", "workspace", "plugins.hello", "plugins.other")
	w.run("up", "-d")
	w.wantNoDiff()
	status := w.daemonStatus()
	equal(t, "the plugins", fmt.Sprint(status.Plugins), fmt.Sprintf("[{other running %s}]", w.path("other")))
	equal(t, "workspaces", strings.Count(w.run("ppd", "paseo", "--", "workspace", "ls", "--json").stdout, "workspaceId"), 1)

	// The next supervisor adopts it, and sees what was saved meanwhile.
	w.killSupervisor()
	w.writePlugin("other", "other", `console.log("third")`)
	w.run("up", "-d")
	contains(t, w.run("logs", "dev").stdout, "[other] third")
	equal(t, "the pid", w.pid("dev"), pid)

	wrapper, _ := probes.Lookup(pid)
	kill(wrapper)
	equal(t, "restarts", w.awaitNewPID("dev", pid).Restarts, 1)
	equal(t, "the home after a crash", w.daemonStatus().Record.Home, status.Record.Home)

	contains(t, w.run("ppd", "daemon", "down").stdout, `stopped dev daemon "dev"`, "removed")
	equal(t, "the state", w.resource("dev").State, reconcile.Stopped)
	equal(t, "the home or a process is left", exists(status.Record.Home) || len(w.processes("Paseo")) > 0, false)
}

func TestWhatNeedsADevDaemonCanReachNoOther(t *testing.T) {
	w := newPaseoWorld(t, `
dev_daemons:
  dev: {port: PORT, keep_home: true}
processes:
  seed: {command: "true", once: true, needs: [dev]}
  api: {command: fixture serve, port: auto, needs: [seed], env: {PASEO_SOURCE: here, URL: "${{ dev.url }}"}}
  free: {command: fixture serve, port: auto}
check:
  - {name: test, needs: [dev], run: 'echo "host=$PASEO_HOST"; echo "$PASEO_HOME" >home; paddock ppd daemon status --json >status'}
`)
	inside := w.with("PASEO_HOME="+w.realHome().dir, "PASEO_HOST=localhost:1")
	inside.run("up", "-d")
	record := w.daemonStatus().Record
	for name, want := range map[string]string{"PASEO_HOME": record.Home, "PASEO_HOST": "<unset>", "PASEO_SOURCE": "here", "URL": record.URL} {
		equal(t, name, w.variable("api", name), want)
	}
	equal(t, "what needs no daemon keeps its own", w.variable("free", "PASEO_HOST"), "localhost:1")
	w.wantNoDiff()
	contains(t, inside.run("env", "dev").stdout, "unset PASEO_HOST", record.Home)

	contains(t, inside.run("check").stdout, "host=\n")
	throwaway := strings.TrimSpace(w.read("home"))
	contains(t, w.read("status"), throwaway)
	equal(t, "a check used, or left, a home", throwaway == record.Home || exists(throwaway), false)

	w.run("restart", "dev")
	w.wantNoDiff()
	w.run("down")
	equal(t, "the home is kept", exists(filepath.Join(record.Home, "config.json")), true)

	w.edit("PASEO_SOURCE: here", "PASEO_HOST: elsewhere")
	contains(t, w.exits(1, "check", "--spec").all(), "paddock.yaml:6:", "PASEO_HOST would lead away from the dev daemon")
}

func TestDevDaemonsGetPortsOfTheirOwnRange(t *testing.T) {
	w := newPaseoWorld(t, "dev_daemons: {one: {}, two: {enabled: false}}")
	contains(t, w.exits(1, "ppd", "daemon", "up").stderr, "--name: one, two")
	ports := map[int]bool{}
	for _, name := range []string{"one", "two", "loose"} {
		port := jsonOf[daemon.Record](w, "ppd", "daemon", "up", "--name", name).Port
		ports[port] = port >= guard.FirstPort && port <= guard.LastPort
		equal(t, fmt.Sprint("port ", port, " is in the range"), ports[port], true)
	}
	equal(t, "ports", len(ports), 3)
	equal(t, "one that ppd started from the file", w.resource("two").State, reconcile.Ready)
	w.run("down")
	w.run("ppd", "daemon", "status", "--name", "loose")
}

func TestADevDaemonThatCannotStartSaysWhy(t *testing.T) {
	needStandIn(t)
	w := newPaseoWorld(t, "dev_daemons: {dev: {port: PORT}}")
	contains(t, w.with("STANDIN_FAIL=no such module").exits(1, "up", "-d").stderr, "exited", "no such module")
	equal(t, "the state", w.resource("dev").State, reconcile.Crashed)

	// The supervisor dies while the daemon is on its way up.
	w.write("hold", "")
	up := w.with("STANDIN_HOLD="+w.path("hold"), "STANDIN_STUBBORN=1").start("paddock", "up", "-d")
	first := w.awaitProcess("Paseo Daemon")
	w.eventually("it is recorded", func() bool { return w.pid("dev") != 0 })
	w.killSupervisor()
	must(t, os.Remove(w.path("hold")))
	equal(t, "the exit code", up.wait(), 0)
	equal(t, "the daemon", w.awaitProcess("Paseo Daemon").PID, first.PID)
	w.run("down", "--force")
	equal(t, "what ignores SIGTERM is left", len(w.processes("Paseo")), 0)
}

func TestAnUnfinishedDevDaemonDoesNotWaitOnAStrangerWithItsPID(t *testing.T) {
	needStandIn(t)
	w := newPaseoWorld(t, "dev_daemons: {dev: {port: PORT}}")
	w.write("hold", "")
	up := w.with("STANDIN_HOLD="+w.path("hold")).start("paddock", "up", "-d")
	w.awaitProcess("Paseo Daemon")
	w.eventually("it is recorded", func() bool { return w.pid("dev") != 0 })
	record := w.daemonStatus().Record

	// As after a reboot: all is gone, and the pid is another's.
	up.signal(os.Kill)
	up.wait()
	w.killSupervisor()
	_, err := record.Halt(t.Context())
	must(t, err)
	stranger := w.stranger(freePort())
	record.PID = stranger.cmd.Process.Pid
	text, _ := json.Marshal(record)
	must(t, os.WriteFile(w.recordPath(record.Name), text, 0o600))
	must(t, os.Remove(w.path("hold")))

	w.run("up", "-d")
	equal(t, "the stranger runs", stranger.running(), true)
}

func TestADevDaemonWithoutPaseoIsBlocked(t *testing.T) {
	w := newWorld(t, "dev_daemons: {dev: {}}")
	if exists("/Applications/Paseo.app") {
		t.Skip("Paseo is installed")
	}
	own, _, _ := strings.Cut(os.Getenv("PATH"), ":")
	contains(t, w.with("PATH="+own).exits(1, "up", "-d").stderr, "blocked", "the Paseo CLI is not installed", "https://paseo.sh")
}

func TestASaveCostsFourCallsToPaseo(t *testing.T) {
	needStandIn(t)
	w := newPaseoWorld(t, "dev_daemons: {dev: {plugins: [hello], workspace: .}}")
	w.writePlugin("hello", "hello", "")
	w.run("up", "-d")
	home := w.in(strings.TrimPrefix(w.daemonStatus().Record.Home, w.root))
	before := home.read("calls.jsonl")
	w.writePlugin("hello", "hello", `console.log("saved")`)
	w.eventually("it is reloaded", func() bool { return strings.Contains(w.run("logs", "dev").stdout, "(reloaded)") })
	equal(t, "calls", strings.Count(strings.TrimPrefix(home.read("calls.jsonl"), before), "\n"), 4)
}
