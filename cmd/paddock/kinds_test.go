package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/coder/websocket"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

func newNotebookWorld(t *testing.T, file string) *world {
	w := newWorld(t, file).with(notebookSwitch + "=1")
	t.Cleanup(func() { w.try("down", "--force") })
	return w
}

func TestANewKindShowsEverywhere(t *testing.T) {
	need(t, "git")
	w := newNotebookWorld(t, "processes: {idle: {command: sleep 600}}\n")
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "first"}} {
		must(t, w.command(t.Context(), "git", args...).Run())
	}
	w.write("paddock.yaml", w.read("paddock.yaml")+"notebooks: {diary: {text: monday, port: auto}}\n")

	contains(t, w.run("diff", "--base", "HEAD").stdout, "+ add diary", "starts", "monday")
	contains(t, w.run("diff").stdout, "diary", "not running")
	w.run("up", "-d")
	diary := w.resource("diary")
	equal(t, "its kind and state", diary.Kind+" "+string(diary.State), "notebook ready")
	equal(t, "its URL", api.Value(diary.URL), fmt.Sprint("https://localhost:", api.Value(diary.Port)))

	w.edit("monday", "tuesday")
	contains(t, w.run("diff").stdout, "update diary", "monday -> tuesday")
	w.run("up", "-d")
	w.killSupervisor()
	w.run("up", "-d")
	w.wantNoDiff()

	s := w.site()
	socket, _, err := websocket.Dial(t.Context(), s.url+"/ui/board", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {s.url}}})
	must(t, err)
	defer func() { _ = socket.CloseNow() }()
	var board []byte
	for !bytes.Contains(board, []byte(`"board"`)) {
		_, board, err = socket.Read(t.Context())
		must(t, err)
	}
	contains(t, string(board), `"id":"diary","kind":"notebook","state":"ready"`, `"page":true`)

	call := `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_applications", "arguments": {}}}`
	contains(t, s.ask(200, "POST", "/mcp", call, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"), "diary", "notebook")
}

func TestANewKindIsIsolatedAndLosesItsData(t *testing.T) {
	w := newNotebookWorld(t, `
notebooks:
  mine: {text: real, folder: ./mine}
  kept: {text: kept}
check:
  - needs: [mine]
    env: {NOTEBOOK: '${{ mine.dir }}'}
    run: echo scribble > "$NOTEBOOK/page"
`)
	w.run("up", "-d")
	w.run("check")
	equal(t, "the real page", w.read("mine/page"), "real")
	kept := notebookKind{}.ListData(w.data)
	equal(t, "how many are kept once the check is over", len(kept), 1)

	w.run("down")
	equal(t, "it outlasts down", exists(kept[0].Path), true)
	contains(t, w.run("down", "--delete-data", "--yes").stderr, "The data of kept", " B) is in "+kept[0].Path)
	equal(t, "it is left", exists(kept[0].Path), false)
}

func TestAPanicInAKindFailsThatResourceAlone(t *testing.T) {
	w := newNotebookWorld(t, `
processes: {idle: {command: sleep 600}}
notebooks:
  fine: {}
  a: {panics: define}
  b: {panics: start}
  c: {panics: observe}
  d: {panics: later}
`)
	w.exits(1, "up", "-d")
	supervisor := w.status().Supervisor.PID
	for id, want := range map[string]reconcile.State{"a": reconcile.Blocked, "b": reconcile.Blocked, "c": reconcile.Unhealthy, "d": reconcile.Crashed} {
		contains(t, api.Value(w.awaitState(id, want).Reason), "a fault in paddock itself")
	}
	w.awaitState("fine", reconcile.Ready)
	w.awaitState("idle", reconcile.Ready)
	equal(t, "the supervisor", w.status().Supervisor.PID, supervisor)

	w.run("down")
	w.eventually("the supervisor has left", func() bool { return len(w.processes("paddock serve")) == 0 })
	log, err := os.ReadFile(api.LogPath(w.data))
	must(t, err)
	contains(t, string(log), `id=b value="while starting"`, "toy_kind_test.go")
	must(t, os.Remove(api.LogPath(w.data)))
}
