//go:build unix

package main

import (
	"os"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/reconcile"
)

func TestCtrlCSaysWhatIsLeftRunning(t *testing.T) {
	w := newWorld(t, "processes: {shared: {command: sleep 600}, own: {command: sleep 600}}")
	up := w.start("paddock", "up")
	w.awaitState("own", reconcile.Ready)
	w.run("up", "-d", "shared")
	up.signal(os.Interrupt)
	equal(t, "exit code", up.wait(), 0)
	contains(t, up.text(), "Left running: shared (also asked for by `paddock up -d` or `paddock start`). To stop: paddock stop shared\n")
}

const failingJob = `
processes:
  api: {command: sleep 601}
  tests: {command: echo 2 failed; exit 3, once: true, needs: [api]}
  report: {command: sleep 600, needs: [tests]}
  broken: {command: exit 4, restart: no, needs: [api], ready: {log: never}}
`

func TestWithNoTerminalAFailureEndsANamedUp(t *testing.T) {
	w := newWorld(t, failingJob)
	contains(t, w.exits(1, "up", "tests").stdout, "2 failed")
	equal(t, "needs left", len(w.processes("sleep")), 0)
	w.exits(1, "up", "report")
	w.exits(1, "up", "broken")
	equal(t, "needs left", len(w.processes("sleep")), 0)
}

func TestAFailureThatCanBeMendedIsWaitedOut(t *testing.T) {
	w := newWorld(t, failingJob)
	whole := w.start("paddock", "up")
	whole.await("Save the file")
	whole.signal(syscall.SIGTERM)
	equal(t, "exit code with no terminal", whole.wait(), 1)

	attended, _ := w.onTerminal("up", "tests")
	attended.await("Save the file")
	attended.signal(os.Interrupt)
	equal(t, "exit code on a terminal", attended.wait(), 0)
}
