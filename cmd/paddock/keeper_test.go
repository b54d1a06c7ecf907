//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/keeper"
	"github.com/paddock-run/paddock/reconcile"
)

const (
	keeperCommand = "paddock " + keeper.Command
	echoingFile   = `
tty: true
processes:
  app:
    command: echo prompt; while read -r line; do echo "got $line"; done
    ready: {log: prompt}
`
)

// answers checks that the process of echoingFile hears and is heard through an attached terminal.
func answers(w *world, attach *background, keyboard io.Writer, word string) {
	w.t.Helper()
	w.eventually("it answers "+word, func() bool {
		_, _ = io.WriteString(keyboard, word+"\r")
		return strings.Contains(attach.text(), "got "+word)
	})
}

func TestATerminalOutlivesItsSupervisor(t *testing.T) {
	w := newWorld(t, echoingFile)
	w.run("up", "-d")
	pid := w.pid("app")
	w.killSupervisor()
	equal(t, "state with no supervisor", w.resource("app").State, reconcile.Ready)
	w.wantNoDiff()

	attach, keyboard := w.onTerminal("attach", "app")
	answers(w, attach, keyboard, "adopted")
	w.killSupervisor()
	answers(w, attach, keyboard, "again")
	_, _ = keyboard.Write([]byte{0x1d})
	equal(t, "exit code", attach.wait(), 0)
	equal(t, "pid", w.pid("app"), pid)
	contains(t, w.run("logs").stdout, "app | got adopted", "app | got again")
}

func TestWhatATerminalPrintsWithNoSupervisorIsLogged(t *testing.T) {
	w := newWorld(t, shellProcess(`until test -f go; do sleep 0.01; done; echo meanwhile; exec sleep 601`, "tty: true"))
	w.run("up", "-d")
	w.killSupervisor()
	w.write("go", "")
	w.awaitProcess("sleep 601")
	w.run("up", "-d")
	w.eventually("it is logged", func() bool { return strings.Contains(w.run("logs").stdout, "app | meanwhile") })
}

func TestATerminalWhoseReadyLineMayBeLostStartsAnew(t *testing.T) {
	// To the next supervisor, a line that was never printed is the same as one that was read and not logged.
	w := newWorld(t, shellProcess(`test -f began && echo up; touch began; exec sleep 601`, "tty: true\n    ready: {log: up}"))
	up := w.start("paddock", "up", "-d")
	first := w.awaitProcess("sleep 601")
	units := filepath.Join(w.data, "projects", w.status().Project.ID, "units")
	w.eventually("the keeper holds it", func() bool { return len(keeper.List(w.data, units)) == 1 })
	w.killSupervisor()
	equal(t, "exit code", up.wait(), 0)
	equal(t, "the first process lives", first.Alive(), false)
}

func TestAKilledKeeperIsReplaced(t *testing.T) {
	w := newWorld(t, echoingFile)
	w.run("up", "-d")
	pid := w.pid("app")
	kill(w.awaitProcess(keeperCommand))
	units := filepath.Join(w.data, "projects", w.status().Project.ID, "units")
	w.eventually("a new keeper holds it", func() bool { return len(keeper.List(w.data, units)) == 1 })
	w.killSupervisor()
	w.run("up", "-d")
	equal(t, "pid", w.pid("app"), pid)
}

func TestATerminalThatIsLostRestartsItsProcessOnce(t *testing.T) {
	for name, lose := range map[string]func(*world){
		"with its keeper": func(w *world) { kill(w.awaitProcess(keeperCommand)) },
		"with its record": func(w *world) {
			must(w.t, os.Remove(filepath.Join(w.data, "projects", w.status().Project.ID, "units", "app.json")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shellProcess(`trap '' HUP; exec sleep 601`, "tty: true"))
			w.run("up", "-d")
			old := w.awaitProcess("sleep 601")
			w.killSupervisor()
			lose(w)
			w.run("up", "-d")
			equal(t, "the old process lives", old.Alive(), false)
			w.awaitProcess("sleep 601")
		})
	}
}

func TestTheKeeperLeavesByItself(t *testing.T) {
	for name, end := range map[string]func(*world){
		"when its last process ends":         func(w *world) { kill(w.awaitProcess("sleep 601")) },
		"when its data directory is deleted": func(w *world) { must(w.t, os.RemoveAll(w.data)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shellProcess("exec sleep 601", "tty: true"))
			w.run("up", "-d")
			w.killSupervisor()
			end(w)
			w.eventually("nothing runs", func() bool { return len(w.processes("")) == 0 })
		})
	}
}

func TestAnUpgradeKeepsATerminal(t *testing.T) {
	w := newWorld(t, echoingFile)
	// Of two builds with no version, the one with the older file makes way.
	w.shell(`mkdir ../old && cp "$(command -v paddock)" ../old/paddock`)
	must(t, os.Chtimes(w.path("../old/paddock"), time.Time{}, time.Unix(1e9, 0)))
	w.shell("../old/paddock up -d")
	old, pid := w.awaitProcess("paddock serve"), w.pid("app")
	w.run("up", "-d")
	equal(t, "the old supervisor lives", old.Alive(), false)
	equal(t, "pid", w.pid("app"), pid)
}

func TestProbesPauseWhileATerminalIsAttached(t *testing.T) {
	w := newWorld(t, `
processes:
  app: {command: echo prompt; sleep 600, tty: true, ready: {exec: printf . >>probes, interval: 10ms}}
  clock: {command: sleep 600, ready: {exec: printf . >>ticks, interval: 10ms}}
`)
	w.run("up", "-d")
	attach, keyboard := w.onTerminal("attach", "app")
	attach.await("prompt")
	probes, ticks := len(w.read("probes")), len(w.read("ticks"))
	w.eventually("the other has been probed often", func() bool { return len(w.read("ticks")) > ticks+10 })
	// One may have been under way.
	if more := len(w.read("probes")) - probes; more > 1 {
		t.Fatalf("it was probed %d times while attached", more)
	}
	_, _ = keyboard.Write([]byte{0x1d})
	w.eventually("probes resume", func() bool { return len(w.read("probes")) > probes+2 })
}
