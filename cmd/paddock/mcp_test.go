package main

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
)

const agentFile = `
postgres:
  db:
    roles: {app: {password: role-password-1}}
    databases:
      shop: {owner: app, init: [shop.sql]}
applications:
  site:
    processes:
      api:
        command: "echo api listens $API_TOKEN; exec fixture serve --token=flag-token-1"
        port: %d
        env: {API_TOKEN: "${{ env.TOKEN }}", DATABASE_URL: "${{ db.url }}"}
        ready: {log: api listens}
      web: {command: fixture serve, port: auto, needs: [api]}
      edge: {command: fixture serve, port: auto, needs: [web]}
processes:
  broken: {command: "echo starting; echo no such module >&2; exit 7", once: true}
  slow: {command: sleep 600, ready: {log: never}, enabled: false}
  chatty: {command: "seq 300; for i in $(seq 40); do printf '%%05000d\\n' $i; done", once: true}
`

// TestMCP has the official TypeScript client call every tool; the checks are in testdata/mcp.
func TestMCP(t *testing.T) {
	need(t, "node")
	script, err := filepath.Abs(filepath.Join("testdata", "mcp", "dist", "main.js"))
	must(t, err)
	if !exists(script) {
		t.Skip("missing program: the MCP client; run `npm ci` in cmd/paddock/testdata/mcp")
	}
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			port := freePort()
			w := newPostgresWorld(t, fmt.Sprintf(agentFile, port))
			w.write("shop.sql", shopSchema)
			// The same folder name and application, as in a second worktree.
			twin := w.in("a/project")
			twin.write("paddock.yaml", "processes: {site: {command: fixture serve, port: auto}}")
			twin.run("up", "-d")
			stranger := w.in("elsewhere").stranger(port)
			w.with("TOKEN=caller-token-1").exits(1, "up", "-d")

			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			url := api.Value(w.status().Supervisor.URL)
			if output, err := w.command(ctx, "node", script, transport, url, fmt.Sprint(port)).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			stranger.wait()
			equal(t, "a command from the edited file has run", exists(w.path("edited")), false)
		})
	}
}

func TestMCPStartsTheSupervisorAndLetsItGo(t *testing.T) {
	w := newWorld(t, "processes: {web: {command: fixture serve}}")
	server := w.command(t.Context(), "paddock", "mcp")
	output := &background{w: w}
	server.Stdout = output
	input, err := server.StdinPipe()
	must(t, err)
	must(t, server.Start())
	fmt.Fprintln(input, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"start_application","arguments":{"application_id":"web"}}}`)
	output.await("nothing has been applied")
	w.awaitProcess("paddock serve")
	equal(t, "processes of a file that was never applied", len(w.processes("fixture")), 0)
	must(t, input.Close())
	must(t, server.Wait())
	w.eventually("the supervisor has left", func() bool { return len(w.processes("paddock serve")) == 0 })
}
