//go:build unix

package main

import (
	"os"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

func TestCallsSayThatTheSupervisorIsSuspended(t *testing.T) {
	w := newWorld(t, `
processes:
  held: {command: "echo up; exec sleep 600", ready: {log: up}}
  slow: {command: "trap : TERM; echo up; until [ -e may-end ]; do sleep 0.02; done", ready: {log: up}, stop: {grace: 10m}}
`)
	up := w.start("paddock", "up")
	pid := *w.awaitState("held", reconcile.Ready).PID
	w.awaitState("slow", reconcile.Ready)
	stop := w.start("paddock", "stop", "slow")
	stop.await("slow: stopping")
	up.await("slow: stopping")

	supervisor := w.awaitProcess("paddock serve").Identity
	must(t, unit.Signal(supervisor, syscall.SIGSTOP))
	defer func() { _ = unit.Signal(supervisor, syscall.SIGCONT) }()
	equal(t, "exit code of stop", stop.wait(), 1)
	contains(t, stop.text(), "is suspended", "kill -CONT")
	up.await("is suspended")

	w.write("may-end", "")
	must(t, unit.Signal(supervisor, syscall.SIGCONT))
	w.awaitState("slow", reconcile.Stopped)
	equal(t, "the foreground up still runs", up.running(), true)
	equal(t, "what it holds", w.pid("held"), pid)
	up.signal(os.Interrupt)
	up.wait()
}
