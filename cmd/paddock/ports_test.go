package main

import (
	"fmt"
	"net"
	"strconv"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

func (w *world) ports(port int) []api.Port {
	w.t.Helper()
	return jsonOf[struct{ Ports []api.Port }](w, "ports", strconv.Itoa(port)).Ports
}

func (w *world) wantOwner(port int, want string) {
	w.t.Helper()
	listener := w.ports(port)[0]
	got := listener.Ownership
	for _, candidate := range listener.Candidates {
		got += " " + candidate.ID + ":" + candidate.Confidence
	}
	equal(w.t, fmt.Sprint("the owner of port ", port), got, want)
}

func TestOwnershipIsRanked(t *testing.T) {
	w := newWorld(t, `processes:
  direct: {command: fixture serve, port: auto, repo: one}
  detached: {command: setsid fixture serve & wait, port: auto, repo: two}
  twin: {command: sleep 600, repo: two}
`)
	one, two, elsewhere := w.in("project/one"), w.in("project/two"), w.in("elsewhere")
	w.run("up", "-d")
	w.wantOwner(w.port("direct"), "managed direct:exact")
	w.wantOwner(w.port("detached"), "managed detached:high")

	inRepo, inShared, byPath, byName := freePort(), freePort(), freePort(), freePort()
	hinted := one.stranger(inRepo)
	w.wantOwner(inRepo, "unmanaged direct:medium")
	two.stranger(inShared)
	w.wantOwner(inShared, "ambiguous detached:medium twin:medium")
	elsewhere.with(fmt.Sprint("PORT=", byPath)).start("fixture", "serve", "-config="+one.path("x.json"))
	w.eventually("it listens", func() bool { return listening(byPath) })
	w.wantOwner(byPath, "unmanaged direct:low")
	elsewhere.stranger(byName)
	w.wantOwner(byName, "unmanaged")

	// Whichever resource it resembles, it is one stranger.
	contains(t, w.run("ports", "stop", strconv.Itoa(inShared)).stdout, "is free")
	pid := w.pid("direct")
	contains(t, w.run("ports", "stop", strconv.Itoa(inRepo)).stdout, "is free")
	hinted.wait()
	equal(t, "a hint stops no unit", w.pid("direct"), pid)
}

func TestAManagedPortStopsThroughItsResource(t *testing.T) {
	w := newWorld(t, twoServers)
	w.run("up", "-d")
	w.run("ports", "stop", strconv.Itoa(w.port("web")))
	equal(t, "state", w.resource("web").State, reconcile.Stopped)

	other, port := w.in("other"), strconv.Itoa(w.port("api"))
	other.write("paddock.yaml", twoServers)
	contains(t, other.exits(3, "ports", "stop", port).stderr, "refused:", "--force")
	other.run("ports", "stop", "--force", port)
	equal(t, "state", w.resource("api").State, reconcile.Stopped)
}

func TestAnUnmanagedPortStopsOnePIDAndNotItsGroup(t *testing.T) {
	w, port := newWorld(t, twoServers), freePort()
	w.with(fmt.Sprint("PORT=", port)).start("sh", "-c", "fixture serve & exec sleep 600")
	w.eventually("it listens", func() bool { return listening(port) })
	sibling := w.awaitProcess("sleep 600")
	w.run("ports", "stop", strconv.Itoa(port))
	equal(t, "port held", listening(port), false)
	equal(t, "the rest of its group lives", sibling.Alive(), true)
}

func TestPortsStopRefusesItsOwnParent(t *testing.T) {
	w := newWorld(t, twoServers)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	contains(t, w.exits(3, "ports", "stop", strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)).stderr, "refused:", "started this command")
}
