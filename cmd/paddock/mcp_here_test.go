package main

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An mcpAgent is a client of one `paddock mcp`.
type mcpAgent struct {
	t       *testing.T
	session *sdk.ClientSession
}

func (w *world) agent(flags ...string) mcpAgent {
	w.t.Helper()
	server := w.command(context.Background(), "paddock", append([]string{"mcp"}, flags...)...)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(w.t.Context(), &sdk.CommandTransport{Command: server}, nil)
	must(w.t, err)
	w.t.Cleanup(func() { _ = session.Close() })
	return mcpAgent{w.t, session}
}

// call returns the text of a tool's reply or error.
func (a mcpAgent) call(tool, arguments string) string {
	result, err := a.session.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*sdk.TextContent).Text
}

func TestAnAgentSeesAndTouchesItsCheckoutAlone(t *testing.T) {
	main := inGit(newWorld(t, storeInWorktrees))
	main.run("up", "-d")
	id, pid, port := main.status().Project.ID, main.pid("store"), main.port("store")
	feature := main.addWorktree("feature")
	contains(t, feature.agent("--here").call("up", "{}"), "unknown tool")
	contains(t, feature.exits(2, "mcp", "--allow-apply").stderr, "add --here")

	agent := feature.agent("--here", "--allow-apply")
	contains(t, agent.call("up", "{}"), `"ok":true`)
	for tool, arguments := range map[string]string{"list_applications": "{}", "list_listening_ports": "{}", "get_port_info": fmt.Sprintf(`{"port": %d}`, port)} {
		lacks(t, agent.call(tool, arguments), id)
	}
	contains(t, agent.call("list_listening_ports", "{}"), fmt.Sprint(feature.port("store")))
	contains(t, agent.call("stop_application", fmt.Sprintf(`{"application_id": "%s:store"}`, id)), "there is no project")
	contains(t, agent.call("diff", fmt.Sprintf(`{"project_id": %q}`, id)), "project_id must be")
	contains(t, agent.call("stop_port", fmt.Sprintf(`{"port": %d, "force": true}`, port)), "touch no other")
	contains(t, agent.call("down", "{}"), `"ok":true`)
	equal(t, "the servers", len(main.processes("fixture serve")), 1)
	equal(t, "the main checkout's pid", main.pid("store"), pid)
}
