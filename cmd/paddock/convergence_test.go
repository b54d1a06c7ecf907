package main

import (
	"os"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

func TestAJobRunsWhenAnEarlierJobChangesItsInputs(t *testing.T) {
	w := newWorld(t, `processes:
  generate: {command: head -c 3 source > generated, once: true, inputs: [source]}
  build: {command: cat generated >> built, once: true, inputs: [generated], needs: [generate]}
`)
	for _, source := range []string{"one", "two", "two, with a comment"} {
		w.write("source", source)
		w.run("up", "-d")
		w.wantNoDiff()
	}
	equal(t, "builds", w.read("built"), "onetwo")
}

func TestARunningProcessIsUnblockedByItself(t *testing.T) {
	w := newWorld(t, "processes: {api: {command: fixture serve, port: auto, env_file: .env}}")
	w.write(".env", "A=1")
	w.run("up", "-d")
	pid := w.pid("api")
	w.write(".env", "not dotenv at all")
	w.exits(1, "up", "-d")
	equal(t, "pid", w.pid("api"), pid)
	w.write(".env", "A=2")
	w.awaitNewPID("api", pid)
	equal(t, "A", w.variable("api", "A"), "2")
}

func TestAStoppedNeedStaysStopped(t *testing.T) {
	w := newWorld(t, twoServers+"  mail: {command: sleep 600, optional: true}\n  worker: {command: sleep 601, needs: [mail]}\n")
	w.run("up", "-d")
	w.run("stop", "api", "mail")
	pid := w.pid("web")
	contains(t, w.exits(1, "restart", "web").stderr, "paddock start api")
	equal(t, "pid", w.pid("web"), pid)
	w.run("restart", "worker")
	equal(t, "the optional need", w.resource("mail").State, reconcile.Stopped)
}

func TestEachResourceKeepsTheEnvironmentOfItsOwnUp(t *testing.T) {
	const latin1 = "caf\xe9"
	w := newWorld(t, twoServers)
	w.with("SHELLS="+latin1).run("up", "-d")
	w.run("restart", "web")
	equal(t, "the restarted one", w.variable("web", "SHELLS"), "<unset>")
	pid := w.pid("api")
	w.killSupervisor()
	kill(w.processes("fixture serve")...)
	w.run("prune")
	w.awaitNewPID("api", pid)
	equal(t, "the other", w.variable("api", "SHELLS"), latin1)
}

func TestAServerThatExitsBeforeItIsReadyHasFailed(t *testing.T) {
	w := newWorld(t, "processes: {db: {command: echo usage, port: auto, restart: no}, api: {command: sleep 600, needs: [db]}}")
	contains(t, w.exits(1, "up", "-d").stderr, "exited with code 0 before it was ready", "waiting on it: api")
}

func TestRestartAlwaysDoesNotGiveUpOnSuccess(t *testing.T) {
	w := newWorld(t, "processes: {tick: {command: echo tick, restart: always, max_restarts: 1}}")
	w.with("PADDOCK_START_SETTLE_MS=1500").run("up", "-d")
	w.eventually("it has run four times", func() bool { return w.resource("tick").Restarts >= 3 })
}

func TestForceReachesEveryStopAndSparesStopCommand(t *testing.T) {
	const stubborn = `command: "trap '' TERM; echo up; exec sleep 600", ready: {log: up}, stop: {grace: 10m}`
	w := newWorld(t, "processes:\n  a: {"+stubborn+"}\n  b: {"+stubborn+", needs: [a]}\n"+
		"  box: {command: touch running, once: true, stop: {command: sleep 0.1; rm running}}\n")
	w.run("up", "-d")
	w.run("down", "--force")
	equal(t, "what stop.command removes exists", exists(w.path("running")), false)
}

func TestAFailedStopCommandIsNotCalledStopped(t *testing.T) {
	w := newWorld(t, "processes: {box: {command: 'true', once: true, stop: {command: test -f mended}}}")
	w.run("up", "-d")
	contains(t, w.exits(1, "down").stderr, "stop.command failed")
	equal(t, "state", w.resource("box").State, reconcile.Stopping)
	w.write("mended", "")
	w.run("down")
}

func TestForegroundWaitsForASlowReader(t *testing.T) {
	w := newWorld(t, "processes: {job: {command: seq 100000; touch printed, once: true}}")
	pipeline := w.start("sh", "-c", "paddock up 2>/dev/null | (until test -f go; do sleep 0.01; done; wc -l)")
	w.eventually("the job is done", func() bool { return exists(w.path("printed")) && w.resource("job").State == reconcile.Done })
	w.write("go", "")
	pipeline.wait()
	equal(t, "lines", atoi(pipeline.text()), 100000)
}

func TestALostProjectFileDoesNotMoveCommands(t *testing.T) {
	w := newWorld(t, "processes: {app: {command: pwd >> $WORLD/folders; exec sleep 600}}")
	w.run("up", "-d")
	w.awaitProcess("sleep 600")
	w.killSupervisor()
	kill(w.processes("")...)
	must(t, os.WriteFile(w.stateFiles("projects/*/project.json")[0], []byte("junk"), 0o600))
	w.run("prune")
	w.awaitProcess("sleep 600")
	equal(t, "folders", w.read("../folders"), strings.Repeat(w.dir+"\n", 2))
}

func TestDeletingTheDataDirectoryStopsWhatNobodyCouldReach(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	must(t, os.Rename(w.data, w.data+"-gone"))
	w.eventually("nothing runs", func() bool { return len(w.processes("")) == 0 })
	equal(t, "it came back", exists(w.data), false)
}

func TestAProbeDoesNotOutliveItsSupervisor(t *testing.T) {
	w := newWorld(t, "processes: {app: {command: sleep 600, ready: {exec: sleep 601, timeout: 1ms}}}")
	w.exits(1, "up", "-d")
	probe := w.awaitProcess("sleep 601")
	w.killSupervisor()
	w.run("down")
	w.eventually("the probe is gone", func() bool { return !probe.Alive() })
}

func TestAStrangersSessionWithOurOldNumberIsLeftAlone(t *testing.T) {
	w := newWorld(t, "processes: {box: {command: 'true', once: true, ready: {exec: 'true'}, stop: {command: 'true'}}}")
	w.run("up", "-d")
	w.killSupervisor()
	// A daemon: its session has a member and no leader.
	leader := w.startSessionLeader("sh", "-c", "sleep 601 &")
	daemon := w.awaitProcess("sleep 601")
	defer kill(daemon)
	w.rewrite("projects/*/units/box.json", func(record map[string]any) {
		record["handle"].(map[string]any)["leader"].(map[string]any)["pid"] = leader.PID
	})
	w.run("down")
	equal(t, "the daemon lives", daemon.Alive(), true)
}

func TestPortsHidesASecretOnACommandLine(t *testing.T) {
	w := newWorld(t, `processes: {api: {command: [fixture, serve, "-${{ env.API_TOKEN }}"], port: auto}}`).with("API_TOKEN=hunter2hunter2")
	w.run("up", "-d")
	equal(t, "command", api.Value(w.ports(w.port("api"))[0].Command), "fixture serve -(secret)")
}
