package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// traces lists what is stored of throwaway projects.
func (w *world) traces() (found []string) {
	own := spec.LocationOf(w.dir).ID()
	for _, folder := range []string{"projects", "clusters", "logs"} {
		paths, _ := filepath.Glob(filepath.Join(w.data, folder, "project-*"))
		found = append(found, slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path) == own })...)
	}
	return found
}

func TestAStepNeverTouchesDevelopmentData(t *testing.T) {
	port := freePort()
	w := newPostgresWorld(t, shopCluster+fmt.Sprintf(`processes:
  api: {command: fixture serve, port: %d, needs: [db]}
check:
  - name: write
    needs: [api]
    run: psql "$URL" -Xqc 'create table from_check ()' && psql -XAtc 'select count(*) from from_check' && echo "api on ${{ api.port }}"
    env:
      URL: ${{ db.url }}
`, port))
	w.run("up", "-d")
	running := len(w.processes("fixture"))
	tables := func() string { return w.sql("select count(*) from pg_tables where tablename = 'from_check'") }
	// As in a shell that has run `eval "$(paddock env)"`.
	output := w.with(fmt.Sprint("PGPORT=", w.port("db"))).run("check").stdout
	contains(t, output, "0\napi on ")
	lacks(t, output, fmt.Sprint("api on ", port))
	equal(t, "tables in development", tables(), "0")
	equal(t, "traces", fmt.Sprint(w.traces()), "[]")
	equal(t, "servers", len(w.processes("fixture")), running)
	equal(t, "postmasters", len(w.processes(needPostgres(t).Program("postgres"))), 1)

	w.run("check", "--live")
	equal(t, "tables after --live", tables(), "1")
	equal(t, "state", w.resource("api").State, reconcile.Ready)
}

func TestAnExistingClusterIsReplacedByAFreshOne(t *testing.T) {
	w := newPostgresWorld(t, `postgres: {db: {data_dir: precious, user: boss, password: "${{ env.NOT_SET }}"}}
check: [{run: "psql -XAtc 'select current_user'", needs: [db]}]
`)
	contains(t, w.run("check").stdout, "\nboss\n")
	equal(t, "data_dir was made", exists(w.path("precious")), false)
}

func TestAKilledCheckLeavesNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			w := newPostgresWorld(t, shopCluster+"check: [{run: 'sleep 601 & sleep 600', needs: [db]}]")
			check := w.start("paddock", "check")
			w.awaitProcess("sleep 600")
			equal(t, "it has traces while it runs", len(w.traces()) > 0, true)
			check.signal(signal)
			if code := check.wait(); code == 0 {
				t.Fatal("it passed")
			}
			w.eventually("nothing is left", func() bool { return len(w.processes("")) == 0 })
			equal(t, "traces", fmt.Sprint(w.traces()), "[]")
			leases, _ := os.ReadFile(filepath.Join(w.data, "leases.json"))
			lacks(t, string(leases), "port")
		})
	}
}

func TestATimeoutStopsTheWholeTree(t *testing.T) {
	needOrigins(t)
	w := newWorld(t, `check:
  - {name: slow, timeout: 500ms, run: "(setsid sleep 601 &); (trap '' TERM; sleep 602) & env -u PADDOCK_STEP sleep 603"}
  - {name: untidy, run: "sleep 604 &"}
`).with("PADDOCK_STOP_GRACE_MS=100")
	contains(t, w.exits(1, "check").stdout, "timed out after 500ms", "passed  untidy")
	equal(t, "processes left", len(w.processes("")), 0)
}

func TestAFailedNeedFailsOnlyItsSteps(t *testing.T) {
	w := newWorld(t, `processes: {broker: {command: "echo no config >&2; exit 2", port: auto, restart: no}}
check: [{name: test, run: touch ran, needs: [broker]}, {name: lint, run: "true"}]
`)
	contains(t, w.exits(1, "check").stdout, "it needs broker, which is crashed: exited with code 2: no config", "passed  lint")
	equal(t, "the step ran", exists(w.path("ran")), false)
	equal(t, "traces", fmt.Sprint(w.traces()), "[]")
}
