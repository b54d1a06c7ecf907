package main

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

func TestDownAllNamesWhatIsSlowToStop(t *testing.T) {
	w := newWorld(t, shellProcess(`trap 'until [ -e may-stop ]; do sleep 0.05; done; exit' TERM; echo set; while :; do sleep 0.05; done`,
		"ready: {log: set}\n    stop: {grace: 1m, target: leader}"))
	for place, start := range map[string]func() *background{
		"in a pipe":     func() *background { return w.start("paddock", "down", "--all") },
		"on a terminal": func() *background { down, _ := w.onTerminal("down", "--all"); return down },
	} {
		w.run("up", "-d")
		down := start()
		down.await("app in " + w.dir)
		down.await("stopping")
		w.write("may-stop", "")
		equal(t, "exit code "+place, down.wait(), 0)
		must(t, os.Remove(w.path("may-stop")))
	}
}

// newSlowPlanWorld requires a program that tells its version only once the file may-answer exists.
func newSlowPlanWorld(t *testing.T) *world {
	w := newWorld(t, "path: [bin]\nrequires: {programs: {tool: '>=1'}}\nprocesses: {app: {command: sleep 600}}\n")
	w.write("bin/tool", "#!/bin/sh\necho $$ >>asked\nuntil [ -e may-answer ]; do sleep 0.05; done\necho 1.0\n")
	must(t, os.Chmod(w.path("bin/tool"), 0o755))
	return w
}

func TestASlowPlanSaysWhatItWaitsFor(t *testing.T) {
	w := newSlowPlanWorld(t)
	up := w.start("paddock", "up", "-d")
	up.await("runs the programs under `requires`")
	w.write("may-answer", "")
	equal(t, "exit code", up.wait(), 0)
}

func TestCtrlCEndsAForegroundUpThatIsStillPlanning(t *testing.T) {
	w := newSlowPlanWorld(t)
	up := w.start("paddock", "up")
	w.eventually("the program is asked", func() bool { _, err := os.Stat(w.path("asked")); return err == nil })
	up.signal(os.Interrupt)
	equal(t, "exit code", up.wait(), 1)
	contains(t, up.text(), "interrupted before")
	equal(t, "pid", w.pid("app"), 0)
}

func TestASupervisorThatLeavesEndsTheProgramThatItIsAsking(t *testing.T) {
	w := newSlowPlanWorld(t)
	up := w.start("paddock", "up", "-d")
	w.eventually("the program is asked", func() bool { return strings.HasSuffix(w.read("asked"), "\n") })
	first := atoi(strings.TrimSpace(w.read("asked")))

	supervisor := w.awaitProcess("paddock serve")
	must(t, unit.Signal(supervisor.Identity, syscall.SIGTERM))
	w.eventually("the next supervisor asks again", func() bool { return strings.Count(w.read("asked"), "\n") == 2 })
	w.eventually("the first is gone", func() bool {
		return !slices.ContainsFunc(w.processes(""), func(p probes.Process) bool { return p.PID == first })
	})
	w.write("may-answer", "")
	equal(t, "exit code", up.wait(), 0)
}
