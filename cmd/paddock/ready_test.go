package main

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

func TestEachProbeGatesItsDependent(t *testing.T) {
	const slow = `command: "until test -f go; do sleep 0.01; done; touch began; printf '\\033[1mnow\\033[0m serving\\n'; exec fixture serve", port: auto`
	for name, ready := range map[string]string{
		"port": "", "tcp": `, ready: {tcp: "${{ slow.port }}"}`, "http": ", ready: {http: /}",
		"log": `, ready: {log: "^now serving$"}`, "exec": ", ready: {exec: [test, -f, began]}",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "processes:\n  slow: {"+slow+ready+"}\n  next: {command: test -f began, once: true, needs: [slow]}\n")
			up := w.start("paddock", "up", "-d")
			w.eventually("a probe has failed", func() bool { r := w.resource("slow"); return r.State == reconcile.Starting && r.Reason != nil })
			equal(t, "the dependent", w.resource("next").State, reconcile.Waiting)
			w.write("go", "")
			equal(t, "exit code", up.wait(), 0)
		})
	}
}

func TestAServerOnIPv6AloneIsReady(t *testing.T) {
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback")
	}
	_ = listener.Close()
	w := newWorld(t, "processes: {web: {command: 'fixture serve ::1', port: auto, ready: {http: /}}}")
	w.run("up", "-d")
	equal(t, "address", w.ports(w.port("web"))[0].Address, "::1")
}

func TestATimeoutEndsOnlyTheWait(t *testing.T) {
	w := newWorld(t, `processes:
  api:
    command: until test -f compiled; do sleep 0.01; done; exec fixture serve
    port: auto
    ready: {http: /, timeout: 300ms}
`)
	contains(t, w.exits(1, "up", "-d").stderr, "not ready after 300ms")
	w.eventually("it shows the probe's error", func() bool { return strings.Contains(api.Value(w.resource("api").Reason), "connection refused") })
	waiting := w.resource("api")
	equal(t, "state", waiting.State, reconcile.Starting)
	w.write("compiled", "")
	equal(t, "pid", *w.awaitState("api", reconcile.Ready).PID, *waiting.PID)
}

func TestAStrangerOnAFixedPortBlocks(t *testing.T) {
	port := freePort()
	w := newWorld(t, fmt.Sprintf(`processes:
  api: {command: fixture serve, port: %d, ready: {http: /}}
  web: {command: sleep 600, needs: [api]}
`, port))
	stranger := w.stranger(port)
	named := fmt.Sprintf("fixture (pid %d)", stranger.cmd.Process.Pid)
	contains(t, w.run("diff").stdout, "! blocked api", named)
	contains(t, w.exits(1, "up", "-d").stderr, "api is blocked", named, "waiting on it: web")
	equal(t, "api", w.resource("api").State, reconcile.Blocked)
	equal(t, "web", w.resource("web").State, reconcile.Waiting)
	equal(t, "the stranger runs", stranger.running(), true)

	must(t, stranger.cmd.Process.Kill())
	w.awaitState("web", reconcile.Ready)
}

func TestAStrangerThatAnswersLaterIsNotReadiness(t *testing.T) {
	w := newWorld(t, "processes: {api: {command: sleep 600, port: auto, ready: {timeout: 1ms}}}")
	w.exits(1, "up", "-d")
	w.stranger(w.port("api"))
	w.eventually("it names the stranger", func() bool { return strings.Contains(api.Value(w.resource("api").Reason), "not part of it") })
	equal(t, "state", w.resource("api").State, reconcile.Starting)
}

func TestALeaseThatIsTakenMovesAndReferrersFollow(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	old := w.port("api")
	w.run("stop", "api")
	w.stranger(old)
	contains(t, w.run("up", "-d").stderr, fmt.Sprintf("port %d is held by fixture", old), "leased")
	if w.port("api") == old {
		t.Fatal("the lease did not move")
	}
	equal(t, "API_URL", w.variable("web", "API_URL"), fmt.Sprint("http://localhost:", w.port("api")))
	w.wantNoDiff()
}

func TestSomethingRunElsewhereIsOnlyWaitedFor(t *testing.T) {
	port := freePort()
	w := newWorld(t, fmt.Sprintf("processes:\n  redis: {ready: {tcp: %d}}\n  api: {command: sleep 600, needs: [redis]}\n", port))
	up := w.start("paddock", "up", "-d")
	w.awaitState("api", reconcile.Waiting)
	elsewhere := w.stranger(port)
	equal(t, "exit code", up.wait(), 0)
	w.run("down")
	equal(t, "it still runs", elsewhere.running(), true)
}
