package main

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/paddock-run/paddock/reconcile"
)

func TestAStackSleepsWithItsPoolAndWakesOnce(t *testing.T) {
	w := newPostgresWorld(t, `
sleep_after: 2s
postgres: {db: {databases: {shop: {}}}}
processes:
  migrate: {command: echo ran >> runs, once: true, needs: [db]}
  web: {command: echo web >> starts; exec fixture serve, port: auto, hostname: true, needs: [migrate]}
  worker: {command: 'echo worker >> starts; exec psql -X "$URL"', needs: [db], env: {URL: '${{ db.url }}'}}
  by-hand: {command: sleep 600}
`)
	w.run("up", "-d")
	w.run("stop", "by-hand")
	address := w.publicURL("web")
	for _, id := range []string{"web", "worker", "db"} {
		w.awaitState(id, reconcile.Asleep)
	}
	equal(t, "its state among the checkouts", inGit(w).checkouts()[0].State, "asleep")
	contains(t, w.agent().call("list_applications", "{}"), `"status":"stopped"`)

	w.killSupervisor()
	w.run("open", "--print")
	w.write("starts", "")
	contains(t, visit(address, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "no-cors", "Sec-Fetch-Dest", "image"), "503 web is asleep")
	contains(t, visit(address, "Origin", "https://shop.example"), "503 web is asleep")
	equal(t, "what runs", len(w.processes("fixture"))+len(w.processes("psql"))+len(w.processes("postgres")), 0)

	var requests sync.WaitGroup
	for range 200 {
		requests.Go(func() {
			if got := visit(address+"/folder", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate", "Sec-Fetch-Dest", "document"); got != "200 project" {
				t.Errorf("got %s", got)
			}
		})
	}
	requests.Wait()
	w.eventually("the worker has woken too", func() bool { return strings.Contains(w.read("starts"), "worker") })
	w.awaitState("db", reconcile.Asleep)
	equal(t, "the starts", fmt.Sprint(slices.Sorted(strings.FieldsSeq(w.read("starts")))), "[web worker]")
	equal(t, "the job's runs", w.read("runs"), "ran\n")
	equal(t, "what was stopped by hand", w.resource("by-hand").State, reconcile.Stopped)
	equal(t, "a query, which wakes it", w.dbRows("select 1"), "[[1]]")
}

func TestACommandWakesWhatItNamesAndKeepsItAwake(t *testing.T) {
	w := newWorld(t, "sleep_after: 1s\n"+named+`
  broken: {command: 'echo ran >> runs; exit 1', once: true}
  slow: {command: sleep 600, ready: {exec: 'test ! -f stuck'}}
`)
	w.exits(1, "up", "-d")
	w.awaitState("slow", reconcile.Asleep)
	equal(t, "the failed job's state", w.resource("broken").State, reconcile.Crashed)
	w.write("stuck", "")
	command := w.start("paddock", "exec", "web", "--", "sh", "-c", "echo begun; until test -f enough; do sleep 0.05; done")
	command.await("begun")
	must(t, os.Remove(w.path("stuck")))
	w.awaitState("slow", reconcile.Ready)

	unused := w.in("unused")
	unused.write("paddock.yaml", "sleep_after: 2s\n"+named)
	unused.run("up", "-d")
	unused.awaitState("web", reconcile.Asleep)
	equal(t, "its state while the command runs", w.resource("web").State, reconcile.Ready)
	w.write("enough", "")
	w.awaitState("web", reconcile.Asleep)
	equal(t, "the failed job's runs", w.read("runs"), "ran\n")
}

func TestWhatIsInUseStaysAwake(t *testing.T) {
	const sleepy = "sleep_after: 1s\n" + named
	main := inGit(newWorld(t, sleepy+"worktrees: {share: [web]}\n"))
	connected, foreground := main.in("connected"), main.in("foreground")
	for _, w := range []*world{connected, foreground} {
		w.write("paddock.yaml", sleepy)
	}
	up := foreground.start("paddock", "up")
	foreground.awaitState("web", reconcile.Ready)
	var conn net.Conn
	main.eventually("it is connected to", func() bool {
		connected.run("up", "-d")
		conn, _ = net.Dial("tcp", fmt.Sprint("127.0.0.1:", connected.port("web")))
		return conn != nil
	})
	main.run("up", "-d")
	feature := main.addWorktree("feature")
	feature.run("up", "-d")
	equal(t, "the name of what is shared", feature.publicURL("web"), main.publicURL("web"))

	// One that starts last and is given longer shows that their time is up.
	unused := main.in("unused")
	unused.write("paddock.yaml", "sleep_after: 2s\n"+named)
	unused.run("up", "-d")
	unused.awaitState("web", reconcile.Asleep)
	for _, w := range []*world{main, connected, foreground} {
		equal(t, "the state in "+w.dir, w.resource("web").State, reconcile.Ready)
	}
	must(t, conn.Close())
	feature.run("down")
	connected.awaitState("web", reconcile.Asleep)
	main.awaitState("web", reconcile.Asleep)
	up.signal(os.Interrupt)
	up.wait()
}

func TestAWorktreeWakesWhatItSharesWhileThatFallsAsleep(t *testing.T) {
	main := inGit(newWorld(t, "sleep_after: 1s\nworktrees: {share: [slow]}\n"+named+`
  slow: {command: 'echo begun; trap "until test -f enough; do sleep 0.02; done; exit" TERM; while :; do sleep 0.02; done', ready: {log: begun}}
`))
	feature := main.addWorktree("feature")
	main.run("up", "-d")
	main.awaitState("slow", reconcile.Stopping)
	up := feature.start("paddock", "up", "-d")
	feature.awaitState("web", reconcile.Ready)
	main.write("enough", "")
	if up.wait() != 0 {
		t.Fatal(up.text())
	}
	equal(t, "its state in the main checkout", main.resource("slow").State, reconcile.Ready)
}
