package main

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

func shellProcess(script, rest string) string {
	return fmt.Sprintf("processes:\n  app:\n    command: |\n      %s\n    %s\n", script, rest)
}

func TestAChildThatIgnoresTermIsKilled(t *testing.T) {
	w := newWorld(t, shellProcess(`(trap '' TERM; exec sleep 600) & wait`, "stop: {grace: 1500ms}"))
	w.run("up", "-d")
	child := w.awaitProcess("sleep 600")
	name := fmt.Sprintf("sleep (pid %d)", child.PID)
	contains(t, w.run("down").stderr, "waiting for "+name, "killing "+name, "app: stopped")
	equal(t, "the child lives", child.Alive(), false)
}

func TestAWatcherKeepsItsInput(t *testing.T) {
	w := newWorld(t, "processes: {watcher: {command: [cat], restart: no}}")
	w.with("PADDOCK_START_SETTLE_MS=200").run("up", "-d")
	cat := w.awaitProcess("cat")
	w.killSupervisor()
	w.run("up", "-d")
	equal(t, "pid", w.pid("watcher"), cat.PID)
}

func TestAWrapperThatExitsIsStillRunning(t *testing.T) {
	for name, script := range map[string]string{
		"background":    "fixture serve & exit 0",
		"nohup":         "nohup fixture serve >/dev/null 2>&1 & exit 0",
		"setsid":        "setsid fixture serve & exit 0",
		"silent setsid": "setsid sh -c 'sleep 0.2; exec fixture serve' </dev/null >/dev/null 2>&1 & exit 0",
		"double fork":   "( (setsid fixture serve >/dev/null 2>&1 &) & ); exit 0",
		"no marker":     `setsid env -u PADDOCK_UNIT fixture serve & exit 0`,
	} {
		t.Run(name, func(t *testing.T) {
			if name == "nohup" || name == "silent setsid" || name == "double fork" {
				needOrigins(t)
			}
			w := newWorld(t, shellProcess(script, "port: auto"))
			w.run("up", "-d")
			server, port := w.awaitProcess("fixture serve"), w.port("app")
			w.killSupervisor()
			w.run("up", "-d")
			equal(t, "the same server", w.awaitProcess("fixture serve").Identity, server.Identity)
			equal(t, "state", w.resource("app").State, reconcile.Ready)
			w.run("down")
			equal(t, "port held", listening(port), false)
			equal(t, "processes left", len(w.processes("")), 0)
		})
	}
}

func TestTheServerOfAWrapperIsRestarted(t *testing.T) {
	w := newWorld(t, shellProcess("fixture serve & exit 0", "port: auto"))
	w.run("up", "-d")
	w.killSupervisor()
	w.run("up", "-d")
	server := w.awaitProcess("fixture serve")
	kill(server)
	w.awaitNewPID("app", server.PID)
}

func TestADescendantInAnotherSessionIsStopped(t *testing.T) {
	w := newWorld(t, shellProcess("setsid sleep 600 >/dev/null 2>&1 & wait", ""))
	w.run("up", "-d")
	child := w.awaitProcess("sleep 600")
	w.run("down")
	equal(t, "the descendant lives", child.Alive(), false)
}

func TestWhatHasDetachedIsNamedAndLeft(t *testing.T) {
	needOrigins(t)
	for name, file := range map[string]string{
		"a daemon":       shellProcess("(setsid sleep 601 >/dev/null 2>&1 &); touch detached; sleep 600", "ready: {exec: test -f detached}"),
		"scope: session": shellProcess("setsid sleep 601 & sleep 600", "stop: {scope: session}"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, file)
			w.run("up", "-d")
			browser := w.awaitProcess("sleep 601")
			defer kill(browser)
			contains(t, w.run("down").stderr, "left running", fmt.Sprint("pid ", browser.PID))
			equal(t, "it lives", browser.Alive(), true)
		})
	}
}

func TestWhatHasDetachedIsNamedOnce(t *testing.T) {
	needTags(t)
	const script = `test -f detached && touch again && exec sleep 600
      setsid sh -c 'touch detached; exec sleep 601' >/dev/null 2>&1 &
      until test -f detached; do sleep 0.01; done`
	w := newWorld(t, shellProcess(script, "restart: always\n    ready: {exec: test -f again}"))
	said := w.run("up", "-d").stderr
	defer kill(w.awaitProcess("sleep 601"))
	equal(t, "mentions in "+said, strings.Count(said, "left running"), 1)
}

func TestACrashClearsTheRestOfTheUnit(t *testing.T) {
	w := newWorld(t, shellProcess("fixture serve & wait", "port: auto"))
	w.run("up", "-d")
	server, shell := w.awaitProcess("fixture serve"), w.awaitProcess("/bin/sh")
	kill(shell)
	w.awaitNewPID("app", shell.PID)
	equal(t, "the orphan lives", server.Alive(), false)
}

func TestStopCommandAndSignal(t *testing.T) {
	w := newWorld(t, `processes:
  asked:
    command: until test -f "quit-$PORT"; do sleep 0.01; done; echo by request > asked
    port: auto
    ready: {exec: "true"}
    stop: {command: touch "quit-$PORT"}
  signalled:
    command: trap 'echo by INT > signalled; exit' INT; echo up; while :; do sleep 0.01; done
    ready: {log: up}
    stop: {signal: SIGINT}
`)
	// A script's & starts the supervisor with SIGINT ignored, which must not reach the unit.
	equal(t, "exit code", w.start("sh", "-c", "paddock up -d & wait $!").wait(), 0)
	w.run("down")
	equal(t, "endings", w.read("asked")+w.read("signalled"), "by request\nby INT\n")
}

func TestASuspendedProcessStopsWithoutBeingKilled(t *testing.T) {
	w := newWorld(t, shellProcess("trap exit TERM; echo up; while :; do sleep 0.01; done", "ready: {log: up}"))
	w.run("up", "-d")
	must(t, unit.Signal(w.awaitProcess("/bin/sh").Identity, syscall.SIGSTOP))
	lacks(t, w.run("down").stderr, "killing")
}
