//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

func (w *world) awaitReason(id, text string) (r api.Resource) {
	w.t.Helper()
	w.eventually(id+" says "+text, func() bool { r = w.resource(id); return strings.Contains(api.Value(r.Reason), text) })
	return r
}

// suspend stops processes, and returns what continues them.
func (w *world) suspend(processes ...probes.Process) (resume func()) {
	resume = func() {
		for _, p := range processes {
			_ = unit.Signal(p.Identity, syscall.SIGCONT)
		}
	}
	w.t.Cleanup(resume)
	for _, p := range processes {
		must(w.t, unit.Signal(p.Identity, syscall.SIGSTOP))
		w.eventually("it is suspended", p.Suspended)
	}
	return resume
}

func TestAStrangerBetweenTwoProbesIsNamed(t *testing.T) {
	for name, probe := range map[string]string{"port": "", "http": "http: /, "} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, `processes: {api: {command: "fixture serve & exec sleep 600", port: auto, ready: {`+probe+`interval: 200ms}}}`)
			w.run("up", "-d")
			port := w.port("api")
			resume := w.suspend(w.awaitProcess("paddock serve"))
			kill(w.awaitProcess("fixture serve"))
			w.eventually("the port is free", func() bool { return !listening(port) })
			stranger := w.stranger(port)
			resume()
			equal(t, "state", w.awaitReason("api", fmt.Sprintf("fixture (pid %d)", stranger.cmd.Process.Pid)).State, reconcile.Unhealthy)
		})
	}
}

func TestUpWaitsForAFreshAnswer(t *testing.T) {
	w := newWorld(t, "processes: {api: {command: [fixture, serve], port: auto, ready: {http: /}}}")
	w.run("up", "-d")
	server := w.awaitProcess("fixture serve")
	resume := w.suspend(server)
	up := w.start("paddock", "up", "-d")
	equal(t, "state", w.awaitReason("api", "unanswered").State, reconcile.Ready)
	equal(t, "up still waits", up.running(), true)
	resume()
	equal(t, "exit code", up.wait(), 0)
	equal(t, "pid", w.pid("api"), server.PID)
	equal(t, "reason", api.Value(w.resource("api").Reason), "")
}

func TestUpGivesAnUnhealthyProcessAMoment(t *testing.T) {
	w := newWorld(t, `processes: {api: {command: sleep 600, ready: {exec: "echo >> probes; test ! -f sick", interval: 1h}}}`)
	w.run("up", "-d")
	w.write("sick", "")
	contains(t, w.exits(1, "up", "-d").stderr, "api is unhealthy")

	// At this interval, only `up` brings on a probe.
	before := len(w.read("probes"))
	up := w.start("paddock", "up", "-d")
	w.eventually("it has failed again", func() bool { return len(w.read("probes")) > before+1 })
	must(t, os.Remove(w.path("sick")))
	equal(t, "exit code", up.wait(), 0)
}

func TestAServerOnAnotherPortIsToldSo(t *testing.T) {
	other := freePort()
	w := newWorld(t, fmt.Sprintf(`processes: {api: {command: "PORT=%d exec fixture serve", port: auto, ready: {timeout: 1ms}}}`, other))
	w.exits(1, "up", "-d")
	w.awaitReason("api", fmt.Sprintf("it listens on %d, not %d", other, w.port("api")))
}

func TestASuspensionOfEverythingTimesNothingOut(t *testing.T) {
	w := newWorld(t, `processes:
  api: {command: "until test -f go; do sleep 0.02; done; exec fixture serve", port: auto, ready: {timeout: 5s}}
  slow: {command: "trap 'touch asked' TERM; echo up; until test -f go; do sleep 0.02; done; touch finished", ready: {log: up}, stop: {grace: 5s}}
`)
	w.run("up", "-d", "slow")
	// A search of all processes can be slow, so none is made while the limits run.
	supervisor := w.awaitProcess("paddock serve")
	up, stop := w.start("paddock", "up", "-d", "api"), w.start("paddock", "stop", "slow")
	up.await("api: starting")
	w.eventually("slow is asked to stop", func() bool { return exists(w.path("asked")) })

	// The clients go first, or they would report the supervisor.
	resumeClients := w.suspend(up.process(), stop.process())
	resumeSupervisor := w.suspend(supervisor)
	var groups []int
	for _, p := range w.processes("") {
		if p.PID == p.Session && p.Name != "paddock" {
			groups = append(groups, p.Group)
			_ = syscall.Kill(-p.Group, syscall.SIGSTOP)
		}
	}
	time.Sleep(5 * time.Second) // both limits pass
	resumeSupervisor()
	resumeClients()
	equal(t, "api", w.resource("api").State, reconcile.Starting)
	w.write("go", "")
	for _, group := range groups {
		_ = syscall.Kill(-group, syscall.SIGCONT)
	}
	equal(t, "exit code of up", up.wait(), 0)
	equal(t, "exit code of stop", stop.wait(), 0)
	equal(t, "slow had its grace", exists(w.path("finished")), true)
}
