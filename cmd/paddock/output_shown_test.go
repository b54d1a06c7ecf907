package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

func TestPythonsLinesArriveUnlessTheUserSaysOtherwise(t *testing.T) {
	need(t, "python3")
	w := newWorld(t, `processes:
  app:
    command: [python3, -c, "import time; print('hello'); time.sleep(600)"]
    ready: {log: hello}
  own: {command: 'echo "is [$PYTHONUNBUFFERED]"', once: true, env: {PYTHONUNBUFFERED: ""}}
  removed: {command: 'echo "is [${PYTHONUNBUFFERED-unset}]"', once: true, env: {PYTHONUNBUFFERED: null}}
check:
  - {name: step, run: 'echo "step has $PYTHONUNBUFFERED"'}
`)
	w.run("up", "-d")
	contains(t, w.run("logs").stdout, "| hello", "is []", "is [unset]")
	equal(t, "diff from a shell that sets it", w.with("PYTHONUNBUFFERED=x").run("diff").stdout, "")
	lacks(t, w.run("env", "app").stdout, "PYTHONUNBUFFERED")
	contains(t, w.run("check").all(), "step has 1")
}

func TestASilentProcessIsSuggestedATerminal(t *testing.T) {
	w := newWorld(t, `processes:
  silent: {command: "echo warning >&2; sleep 600", ready: {log: up, timeout: 2s}}
  talks: {command: "echo hello; sleep 600", ready: {log: up, timeout: 2s}}
`)
	contains(t, w.exits(1, "up", "-d").stderr, "try `tty: true`")
	lacks(t, api.Value(w.resource("talks").Reason), "tty")
}

const colourful = `processes:
  app:
    command: printf '\033[2J\033]0;title\007\016\302\2332J\033[31mred sk_live\033[32m_0123456789 http://localhost:\033[1m3000\n'; sleep 600
    env: {API_KEY: sk_live_0123456789}
    ready: {log: red}
`

func TestAProgramsColourIsShownOnTerminalsOnly(t *testing.T) {
	const shown = "2J\x1b[0;31mred (secret)\x1b[m"
	w := newWorld(t, colourful)
	up, keyboard := w.onTerminal("up")
	up.await(shown)
	_, _ = keyboard.Write([]byte{3})
	up.wait()

	stored, _ := w.onTerminal("logs")
	stored.wait()
	contains(t, stored.text(), shown)
	for _, harmful := range []string{"\x1b[2J", "title", "\x0e", "\u009b", "sk_live", "0123456789"} {
		lacks(t, up.text()+stored.text(), harmful)
	}
	plain, _ := w.with("NO_COLOR=1").onTerminal("logs")
	json, _ := w.onTerminal("logs", "--json")
	plain.wait()
	json.wait()
	for _, text := range []string{plain.text(), json.text(), w.run("logs").stdout} {
		contains(t, text, "red (secret) http")
		lacks(t, text, "31m")
	}
}

func TestDashboardShowsAProgramsColour(t *testing.T) {
	w := newWorld(t, colourful)
	w.run("up", "-d")
	w.run("restart", "app")
	b := w.browse(w.application("app"))
	b.await(".line.note", "restarting")
	b.await(".message span[style]", "red (secret)")
	b.await(`.message a[href="http://localhost:3000"][style*=font-weight]`, "3000")
	b.until(`getComputedStyle(` + element(".message span[style]") + `).color !== getComputedStyle(` + element(".message") + `).color`)
	b.photograph("logs-coloured")
}

func TestFollowingEndsWithItsReader(t *testing.T) {
	need(t, "bash")
	w := newWorld(t, shellProcess("echo ready; sleep 600", ""))
	w.run("up", "-d")
	equal(t, "exit code", w.start("bash", "-c", "set -o pipefail; paddock logs -f | grep -q ready").wait(), 0)
}

func TestACrashIsExplainedByItsError(t *testing.T) {
	w := newWorld(t, `processes:
  fatal: {command: "echo 'FATAL: no database'; echo 'warning: old option' >&2; exit 3", restart: "no", ready: {log: never}}
  killed: {command: "echo 'Error: survived' >&2; kill -9 $$", restart: "no", ready: {log: never}}
`)
	w.exits(1, "up", "-d")
	equal(t, "reason", api.Value(w.resource("fatal").Reason), "exited with code 3: FATAL: no database")
	equal(t, "reason", api.Value(w.resource("killed").Reason), "killed by SIGKILL")
}

func TestAWaitTellsEachNewReason(t *testing.T) {
	var status atomic.Int32
	status.Store(http.StatusServiceUnavailable)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	defer server.Close()
	w := newWorld(t, shellProcess("sleep 600", fmt.Sprintf("ready: {http: %q}", server.URL)))
	up := w.start("paddock", "up", "-d")
	up.await(" 503")
	status.Store(http.StatusInternalServerError)
	up.await(" 500")
	status.Store(http.StatusOK)
	equal(t, "exit code", up.wait(), 0)
	equal(t, "reasons in "+up.text(), strings.Count(up.text(), "ready.http"), 2)
}

func TestTheLogSaysWhyAProcessRestarted(t *testing.T) {
	w := newWorld(t, shellProcess("echo began; exec sleep 600", "watch: [src]\n    env: {MODE: one}\n    ready: {log: began}"))
	w.write("src/a.txt", "")
	w.write("outside.txt", "edited")
	w.run("up", "-d")
	pid := w.pid("app")
	must(t, os.Rename(w.path("outside.txt"), w.path("src/a.txt")))
	pid = api.Value(w.awaitNewPID("app", pid).PID)
	kill(w.awaitProcess("sleep 600"))
	w.awaitNewPID("app", pid)
	w.edit("MODE: one", "MODE: two")
	w.run("up", "-d")
	w.run("restart", "app")
	w.run("down")
	w.run("up", "-d")
	equal(t, "the log", w.run("logs", "--no-prefix").stdout, `began
[paddock] restarting: src/a.txt changed
began
[paddock] restarting: killed by SIGKILL
began
[paddock] restarting: env.MODE changed
began
[paddock] restarting: restart requested
began
began
`)
}

func TestOneCauseIsSaidOnce(t *testing.T) {
	w := newWorld(t, "env_file: [.env]\nprocesses: {a: {command: sleep 600}, b: {command: sleep 600}, c: {command: sleep 600}}")
	w.write(".env.example", "")
	said := w.exits(1, "up", "-d").all()
	contains(t, said, "error: a, b, c are blocked", "copy .env.example to it")
	equal(t, "causes in "+said, strings.Count(said, "does not exist"), 1)
	equal(t, "causes in diff", strings.Count(w.try("diff").all(), "does not exist"), 1)
}

func TestRepeatedTriesAreSaidOnce(t *testing.T) {
	w := newWorld(t, shellProcess(`echo "error: try $$ failed" >&2; exit 1`, "port: auto\n    max_restarts: 3"))
	said := w.exits(1, "up", "-d").stderr
	contains(t, said, "gave up after 3 restarts")
	for _, line := range []string{"app: starting", "; restarting", "app: crashed"} {
		if strings.Count(said, line) > 1 {
			t.Errorf("%q is repeated in:\n%s", line, said)
		}
	}
	equal(t, "state", w.resource("app").State, reconcile.Crashed)
}
