package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

const twoServers = `processes:
  api:
    command: fixture serve
    port: auto
    env: {LOG_LEVEL: info, OLD: here}
  web:
    command: fixture serve
    port: auto
    needs: [api]
    env:
      API_URL: ${{ api.url }}
`

func TestAnEditRestartsThatProcessAlone(t *testing.T) {
	w := newWorld(t, twoServers)
	contains(t, w.run("up", "-d").stdout, fmt.Sprint("http://localhost:", w.port("api")))
	equal(t, "API_URL", w.variable("web", "API_URL"), fmt.Sprint("http://localhost:", w.port("api")))
	web := w.pid("web")

	w.edit("LOG_LEVEL: info", "LOG_LEVEL: debug")
	equal(t, "diff", w.exits(1, "diff", "--exit-code").stdout, "~ restart api  env.LOG_LEVEL: info -> debug\n")
	w.run("up", "-d")
	equal(t, "LOG_LEVEL", w.variable("api", "LOG_LEVEL"), "debug")
	equal(t, "the dependent's pid", w.pid("web"), web)
	w.wantNoDiff()

	ports := []int{w.port("api"), w.port("web")}
	w.run("down")
	equal(t, "a port is held", listening(ports[0]) || listening(ports[1]), false)
	equal(t, "processes left", len(w.processes("")), 0)
	w.run("up", "-d")
	equal(t, "the lease after down", w.port("api"), ports[0])
}

func TestAdditionsCommentsAndOrderRestartNothing(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	before := [2]int{w.pid("api"), w.pid("web")}
	w.write("paddock.yaml", `# A comment.
processes:
  extra: {command: sleep 600}
  web: {env: {API_URL: "${{api.url}}"}, needs: [api], port: auto, command: fixture serve, restart: on-failure}
  api: {env: {OLD: here, LOG_LEVEL: "info"}, port: auto, command: fixture serve}
`)
	equal(t, "diff", w.run("diff").stdout, "+ start extra  not running\n")
	w.with("FROM=another shell").run("up", "-d")
	equal(t, "pids", [2]int{w.pid("api"), w.pid("web")}, before)
	w.wantNoDiff()
}

func TestADeletedVariableIsGone(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	w.edit(", OLD: here", "")
	contains(t, w.run("diff").stdout, "env.OLD: here -> (none)")
	w.run("up", "-d")
	equal(t, "OLD", w.variable("api", "OLD"), "<unset>")
}

func TestARenamedProcessTakesOverItsPort(t *testing.T) {
	for _, form := range []string{"%d", "{prefer: %d}"} {
		t.Run(form, func(t *testing.T) {
			port := freePort()
			w := newWorld(t, "processes:\n  old:\n    command: fixture serve\n    port: "+fmt.Sprintf(form, port))
			w.run("up", "-d")
			old := w.awaitProcess("fixture serve")
			w.edit("old:", "new:")
			contains(t, w.run("diff").stdout, "- stop old", "+ start new")
			w.run("up", "-d")
			equal(t, "the old one lives", old.Alive(), false)
			equal(t, "port", w.port("new"), port)
			equal(t, "resources", len(w.status().Resources), 1)
		})
	}
}

func TestPolicyChangesApplyWithoutARestart(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	pid := w.pid("api")
	w.edit("    port: auto\n", "    port: auto\n    ready: {http: /}\n    stop: {grace: 1s}\n    description: the API\n")
	contains(t, w.run("diff").stdout, "~ update api", "ready.http: (none) -> /", "stop.grace: 5s -> 1s")
	w.run("up", "-d")
	equal(t, "pid", w.pid("api"), pid)
	w.wantNoDiff()
	w.write("sick", "")
	contains(t, *w.awaitState("api", reconcile.Unhealthy).Reason, "503")
	must(t, os.Remove(w.path("sick")))
	equal(t, "a failing probe never kills", *w.awaitState("api", reconcile.Ready).PID, pid)
}

func TestUpWithAnIDTouchesNothingElse(t *testing.T) {
	w := newWorld(t, twoServers+"  other: {command: sleep 600}\n  extra: {command: sleep 601, enabled: false}\n")
	w.run("up", "-d", "web")
	equal(t, "the need", w.resource("api").State, reconcile.Ready)
	equal(t, "the rest", w.resource("other").State, reconcile.Stopped)

	pid := w.pid("api")
	w.edit("info", "debug")
	w.run("up", "-d", "other")
	equal(t, "pid", w.pid("api"), pid)
	w.run("up", "-d")
	equal(t, "LOG_LEVEL", w.variable("api", "LOG_LEVEL"), "debug")
	equal(t, "the disabled one", w.resource("extra").State, reconcile.Stopped)
	w.run("start", "extra")
	equal(t, "the disabled one, named", w.resource("extra").State, reconcile.Ready)
}

func TestStopStartAndRestart(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	port, web := w.port("api"), w.pid("web")
	w.run("stop", "api")
	equal(t, "port held", listening(port), false)
	equal(t, "state", w.resource("api").State, reconcile.Stopped)
	w.run("start", "api")
	pid := w.pid("api")
	w.run("restart", "api")
	if w.pid("api") == pid {
		t.Fatal("restart kept the process")
	}
	equal(t, "the dependent's pid", w.pid("web"), web)
}

func TestProjectsWithOneNameAreApart(t *testing.T) {
	w := newWorld(t, twoServers)
	a, b := w.in("a/app"), w.in("b/app")
	for _, project := range []*world{a, b} {
		project.write("paddock.yaml", twoServers)
		project.run("up", "-d")
	}
	pid := b.pid("api")
	a.run("down")
	equal(t, "pid in the other", b.pid("api"), pid)
	equal(t, "state in the other", b.resource("web").State, reconcile.Ready)
}

func TestABadFileChangesNothing(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	pid := w.pid("api")
	bomb := "x-0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for cause, text := range map[string]string{
		"tab": "processes:\n\tapi: {command: x}\n", "empty": "", "4 MiB": strings.Repeat("# padding\n", 500_000), "alias": bomb,
	} {
		w.write("paddock.yaml", text)
		contains(t, w.exits(2, "up", "-d").stderr, cause)
		equal(t, "pid", w.pid("api"), pid)
	}
	must(t, os.Remove(w.path("paddock.yaml")))
	w.run("down")
	equal(t, "processes left", len(w.processes("")), 0)
}

func TestADefinitionThatCannotStartLeavesTheOldOneRunning(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	pid := w.pid("api")
	w.edit("command: fixture serve", "command: [no-such-program]")
	contains(t, w.run("diff").stdout, "! blocked api", "not on PATH")
	contains(t, w.exits(1, "up", "-d").stderr, "no-such-program")
	equal(t, "pid", w.pid("api"), pid)
}

func TestAKilledProcessComesBack(t *testing.T) {
	w := newWorld(t, "processes: {api: {command: [fixture, serve], port: auto}}")
	w.run("up", "-d")
	first := w.awaitProcess("fixture serve")
	kill(first)
	equal(t, "restarts", w.awaitNewPID("api", first.PID).Restarts, 1)
	w.wantNoDiff()
}

func TestAFailureNamesItsRootCause(t *testing.T) {
	w := newWorld(t, `processes:
  broker: {command: "echo run >> runs; echo cannot bind >&2; exit 3", port: auto, max_restarts: 2}
  api: {command: sleep 600, needs: [broker]}
  web: {command: sleep 600, needs: [api]}
  docs: {command: sleep 600}
`)
	contains(t, w.exits(1, "up", "-d").stderr, "error: broker crashed: exited with code 3", "| cannot bind", "waiting on it: api, web")
	equal(t, "runs", w.read("runs"), "run\nrun\nrun\n")
	broker := w.resource("broker")
	equal(t, "exit code", api.Value(broker.ExitCode), 3)
	contains(t, *broker.Reason, "cannot bind")
	equal(t, "the dependent", w.resource("web").State, reconcile.Waiting)
	equal(t, "the independent one", w.resource("docs").State, reconcile.Ready)
	contains(t, w.run("diff").stdout, "+ start broker  crashed")
}

func TestAnEarlyCrashWithNoProbeFailsUp(t *testing.T) {
	w := newWorld(t, "processes: {worker: {command: 'sleep 0.1; exit 1', restart: no}}")
	contains(t, w.with("PADDOCK_START_SETTLE_MS=50000").exits(1, "up", "-d").stderr, "worker crashed")
}

func TestAnOptionalFailureHoldsNothingUp(t *testing.T) {
	w := newWorld(t, `processes:
  mail: {command: exit 1, port: auto, optional: true, restart: no}
  api: {command: sleep 600, needs: [mail]}
`)
	contains(t, w.run("up", "-d").stderr, "warning: optional mail crashed")
	equal(t, "state", w.resource("api").State, reconcile.Ready)
}

func TestDependentsStopFirst(t *testing.T) {
	const server = `command: "trap 'echo $NAME >> order; exit' TERM; echo up; sleep 600 & wait", ready: {log: up}`
	w := newWorld(t, "processes:\n  a: {"+server+", env: {NAME: a}}\n  b: {"+server+", env: {NAME: b}, needs: [job]}\n  job: {command: 'true', once: true, needs: [a]}\n  c: {"+server+", env: {NAME: c}, needs: [b]}\n")
	w.run("up", "-d")
	w.run("down")
	equal(t, "order", w.read("order"), "c\nb\na\n")
}

func TestLookingStartsAndWritesNothing(t *testing.T) {
	w := newWorld(t, twoServers)
	for _, args := range [][]string{{"diff"}, {"status"}, {"status", "--all"}, {"check", "--spec"}, {"logs"}, {"ports"}, {"doctor"}} {
		w.run(args...)
		equal(t, fmt.Sprint("the data directory exists after ", args), exists(w.data), false)
	}
}
