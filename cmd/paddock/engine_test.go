package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

// holdApply begins an `up` that cannot go on until the test closes the FIFO that this returns.
func (w *world) holdApply(fifo string, args ...string) (*background, *os.File) {
	w.t.Helper()
	must(w.t, syscall.Mkfifo(w.path(fifo), 0o600))
	up := w.start("paddock", append([]string{"up", "-d"}, args...)...)
	// This returns once the supervisor has opened the other end.
	writer, err := os.OpenFile(w.path(fifo), os.O_WRONLY, 0)
	must(w.t, err)
	w.t.Cleanup(func() { _ = writer.Close() })
	return up, writer
}

const slowToApply = `
processes:
  quick: {command: sleep 600}
  slow: {command: fixture serve, port: auto, env_file: [secrets]}
`

func TestStopDoesNotWaitForAnUpAndIsNotUndoneByIt(t *testing.T) {
	w := newWorld(t, slowToApply)
	w.run("up", "-d", "quick")
	up, secrets := w.holdApply("secrets")

	w.run("stop", "quick")
	equal(t, "the up still waits", up.running(), true)
	_, err := secrets.WriteString("TOKEN=from-the-pipe\n")
	must(t, errors.Join(err, secrets.Close()))

	equal(t, "the up's exit code", up.wait(), 1)
	contains(t, up.text(), "it was stopped")
	equal(t, "quick", w.resource("quick").State, reconcile.Stopped)
	// The FIFO is used up, so these starts have what the apply read.
	first := w.awaitState("slow", reconcile.Ready)
	equal(t, "TOKEN", w.variable("slow", "TOKEN"), "from-the-pipe")
	must(t, syscall.Kill(-api.Value(first.PID), syscall.SIGKILL))
	w.awaitNewPID("slow", api.Value(first.PID))
	equal(t, "TOKEN after a crash", w.variable("slow", "TOKEN"), "from-the-pipe")
}

func TestDownEndsAnUpThatIsStillDeciding(t *testing.T) {
	w := newWorld(t, slowToApply)
	w.run("up", "-d", "quick")
	up, _ := w.holdApply("secrets")
	w.run("down")
	equal(t, "the up's exit code", up.wait(), 1)
	contains(t, up.text(), "`paddock down` came meanwhile")
	equal(t, "what runs", len(w.processes("sleep"))+len(w.processes("fixture")), 0)
}

func TestAPipeWithNoWriterBlocksItsResourceAlone(t *testing.T) {
	w := newWorld(t, slowToApply)
	must(t, syscall.Mkfifo(w.path("secrets"), 0o600))
	contains(t, w.exits(1, "up", "-d", "--watch").stderr, "slow", "blocked", "secrets")
	equal(t, "quick", w.resource("quick").State, reconcile.Ready)
	w.killSupervisor()
	w.run("restart", "quick")
}

func TestStopDoesNotWaitForASuspendedServer(t *testing.T) {
	w := newPostgresWorld(t, "postgres: {db: {}}\nprocesses: {other: {command: sleep 600}}").with("PADDOCK_PG_CONNECT_TIMEOUT_MS=60000")
	w.run("up", "-d")
	db := w.resource("db")
	must(t, syscall.Kill(*db.PID, syscall.SIGSTOP))
	defer func() { _ = syscall.Kill(*db.PID, syscall.SIGCONT) }()
	up := w.start("paddock", "up", "-d")
	w.run("stop", "other")
	equal(t, "the up still waits", up.running(), true)
}

func TestEnvironmentsPastTheLimitAreRefused(t *testing.T) {
	var file, variables strings.Builder
	file.WriteString("env_file: [.env]\nprocesses:\n")
	for i := range 101 {
		fmt.Fprintf(&file, "  p%d: {command: sleep 600}\n", i)
	}
	for i := range 10_000 {
		fmt.Fprintf(&variables, "V%d=x\n", i)
	}
	w := newWorld(t, file.String())
	w.write(".env", variables.String())
	contains(t, w.exits(2, "up", "-d").stderr, "over 1000000 variables", "only the env files that it needs")
	equal(t, "what runs", len(w.processes("sleep")), 0)
}

func TestStatusShowsDriftAndOnlyUpRepairsIt(t *testing.T) {
	w := newPostgresWorld(t, "postgres: {db: {databases: {shop: {}}}}").with("PADDOCK_DRIFT_INTERVAL_MS=50")
	w.run("up", "-d")
	w.sql("drop database shop with (force)", "-d", "postgres")
	w.eventually("status shows it", func() bool {
		return strings.Contains(w.run("status").stdout, "differs from the file in databases.shop")
	})
	equal(t, "the drift in JSON", w.resource("db").Drift[0].Path, "databases.shop")
	equal(t, "its being made again unasked", w.sql("select count(*) from pg_database where datname = 'shop'", "-d", "postgres"), "0")
	w.run("up", "-d")
	equal(t, "the reason after up", api.Value(w.resource("db").Reason), "")
}

func TestEveryMistakeOfAResourceIsReported(t *testing.T) {
	w := newWorld(t, `
postgres: {db: {user: '${{ env.NO_USER }}', bin_dir: '${{ env.NO_BIN }}'}}
dev_daemons: {dev: {workspace: '${{ env.NO_WORKSPACE }}', plugins: ['${{ env.NO_PLUGIN }}']}}
processes: {api: {command: [run, '${{ env.NO_ARG }}'], env: {A: '${{ env.NO_A }}', B: '${{ env.NO_B }}'}}}
`)
	contains(t, w.exits(1, "up", "-d").stderr, "NO_USER", "NO_BIN", "NO_WORKSPACE", "NO_PLUGIN", "NO_ARG", "NO_A is", "NO_B is")
}

func TestMovingAPortByNameRestartsWhatRefersToIt(t *testing.T) {
	before, after := freePort(), freePort()
	w := newWorld(t, fmt.Sprintf(`
processes:
  api: {command: fixture serve, port: %d}
  web: {command: fixture serve, port: auto, env: {API: '${{ api.url }}', COLOR: red}}
  docs: {command: fixture serve, port: auto, env: {HOST: '${{ api.host }}'}}
`, before))
	w.run("up", "-d")
	docs := w.pid("docs")
	w.edit(fmt.Sprint(before), fmt.Sprint(after))
	w.edit("red", "blue")
	contains(t, w.run("diff", "api").stdout, "web", "env.API")

	w.run("up", "-d", "api")
	equal(t, "the address", w.variable("web", "API"), fmt.Sprint("http://localhost:", after))
	equal(t, "its own edit, which was not named", w.variable("web", "COLOR"), "red")
	equal(t, "what refers to nothing that changed", w.pid("docs"), docs)
}

func TestTheSupervisorLogsWhyAStateChanged(t *testing.T) {
	w := newWorld(t, "processes: {api: {command: sleep 600}}")
	w.run("up", "-d")
	w.edit("600", "601")
	w.run("up", "-d")
	w.run("down")
	log, err := os.ReadFile(api.LogPath(w.data))
	must(t, err)
	contains(t, string(log), `id=api from=none to=starting cause="not running"`, `to=stopping cause="definition changed"`, `to=stopped cause="no longer wanted"`)
}

// The two diffs read one table, so they agree on each key of a process.
func TestBothDiffsAgreeOnEveryField(t *testing.T) {
	need(t, "git")
	const base = "processes:\n  api: {command: sleep 600, KEYS}\n  job: {command: 'true', once: true, inputs: [a, b]}\n"
	file := func(keys string) string { return strings.Replace(base, "KEYS", keys, 1) }
	w := newWorld(t, file("watch: [a, b]"))
	w.write("sub/a", "")
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "first"}} {
		must(t, w.command(t.Context(), "git", args...).Run())
	}
	w.run("up", "-d")

	edits := []string{strings.Replace(file("watch: [a, b]"), "inputs: [a, b]", "inputs: [b, a]", 1), file("watch: [b, a]")}
	for _, keys := range []string{
		"description: x", "dir: sub", "repo: sub", "env: {A: b}", "env: {A: ''}", "env: {A: null}", "path: [sub]", "port: auto", "ports: {a: auto}",
		"tty: true", "once: true", "needs: [job]", "restart: always", "max_restarts: 1", "ready: {tcp: 1}", "ready: {log: x}", "ready: {exec: x}",
		"ready: {http: 'http://localhost:1'}", "ready: {interval: 1s, timeout: 1s}", "stop: {command: x, signal: INT, grace: 1s, scope: session}",
	} {
		edits = append(edits, file("watch: [a, b], "+keys))
	}
	type changes struct{ Changes []reconcile.Change }
	for _, edited := range edits {
		w.write("paddock.yaml", edited)
		live, reviewed := jsonOf[changes](w, "diff").Changes, jsonOf[changes](w, "diff", "--base", "HEAD").Changes
		equal(t, "how many change in "+edited, fmt.Sprint(len(live), len(reviewed)), "1 1")
		paths := func(change reconcile.Change) (all string) {
			for _, field := range change.Fields {
				all += " " + field.Path
			}
			return all
		}
		equal(t, "the fields of "+edited, paths(reviewed[0]), paths(live[0]))
		equal(t, "whether it restarts for "+edited, !strings.Contains(reviewed[0].Reason, "without a restart"), live[0].Action == reconcile.Restart)
	}
}
