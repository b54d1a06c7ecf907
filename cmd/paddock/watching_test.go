//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/reconcile"
)

func TestAProcessThatWritesWhatItWatchesComesToRest(t *testing.T) {
	w := newWorld(t, `processes: {app: {command: "echo start >> src/out.log; exec sleep 600", watch: [src]}}`)
	w.write("src/a.py", "1")
	up := w.start("paddock", "up")
	up.await(`add "!src/out.log" to its`)
	pid := *w.awaitState("app", reconcile.Ready).PID

	w.write("src/a.py", "2")
	up.await("src/a.py changed; restarting")
	w.awaitNewPID("app", pid)
	up.signal(os.Interrupt)
	up.wait()
}

func TestAChangeWithNoSupervisorRestarts(t *testing.T) {
	w := newWorld(t, `processes:
  saved: {command: sleep 600, watch: [a]}
  removed: {command: sleep 600, watch: [b]}
  same: {command: sleep 600, watch: [c]}
`)
	for _, name := range []string{"a/f", "b/f", "c/f"} {
		w.write(name, "1")
	}
	w.run("up", "-d")
	saved, removed, same := w.pid("saved"), w.pid("removed"), w.pid("same")
	w.eventually("the files are listed", func() bool {
		records, _ := filepath.Glob(filepath.Join(w.data, "projects", "*", "units", "removed.json"))
		text, _ := os.ReadFile(records[0])
		return strings.Contains(string(text), `"names"`)
	})
	w.killSupervisor()
	w.wantNoDiff()

	w.write("a/f", "2")
	w.write("c/.f.swp", "")
	must(t, os.Remove(w.path("b/f")))
	contains(t, w.run("diff").stdout, "a/f changed while no supervisor ran", "moved or removed")
	w.run("up", "-d")
	equal(t, "saved has restarted", w.pid("saved") != saved, true)
	equal(t, "removed has restarted", w.pid("removed") != removed, true)
	equal(t, "same", w.pid("same"), same)
	w.wantNoDiff()
}
