package compat

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// surveyMCP calls the tools for processes. surveyCluster calls those for databases.
func surveyMCP(u *user) {
	u.writeStack()
	u.run("up -d")
	u.variables["PROJECT"] = fmt.Sprint(at(u.peek("status"), "project", "id"))
	u.variables["PORT"] = u.portOf("extra")
	session := u.connectOverStdio()

	u.situation = "while all is well"
	for _, tool := range []string{"restart_application", "stop_application", "start_application", "wait_until_ready", "get_application", "diagnose", "read_logs"} {
		u.callTool(session, tool, `{"application_id": "worker"}`)
	}
	for _, tool := range []string{"restart_process", "stop_process", "start_process", "wait_until_ready"} {
		u.callTool(session, tool, `{"application_id": "$PROJECT:site", "process_id": "web"}`)
	}
	u.callTool(session, "get_application", `{"application_id": "site"}`)
	u.callTool(session, "get_port_info", `{"port": $PORT}`)
	u.callTool(session, "get_port_info", `{"port": $TAKEN}`)
	u.callTool(session, "stop_port", `{"port": $PORT}`)

	u.situation = "for an unknown id"
	u.callTool(session, "get_application", `{"application_id": "no-such-id"}`)

	u.failInEveryWay()
	u.callTool(session, "list_applications", `{}`)
	for _, id := range []string{"behind", "broken", "crowded"} {
		for _, tool := range []string{"start_application", "get_application", "diagnose"} {
			u.callTool(session, tool, fmt.Sprintf(`{"application_id": %q}`, id))
		}
	}

	u.editStack()
	u.callTool(session, "diff", `{}`)
	u.situation = "with a mistake in the file"
	u.edit("command: server", "comand: server")
	u.callTool(session, "diff", `{}`)

	u.situation = "over HTTP"
	overHTTP := u.connect(&mcp.StreamableClientTransport{Endpoint: u.supervisorURL() + "/mcp"})
	u.callTool(overHTTP, "get_application", `{"application_id": "$PROJECT:site"}`)
}

func (u *user) connectOverStdio() *mcp.ClientSession {
	cmd := exec.Command(u.binary, "mcp")
	cmd.Dir, cmd.Env = u.dir, u.env
	return u.connect(&mcp.CommandTransport{Command: cmd})
}

func (u *user) connect(transport mcp.Transport) *mcp.ClientSession {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "compat", Version: "1"}, nil).Connect(u.t.Context(), transport, nil)
	must(u.t, err)
	u.t.Cleanup(func() { _ = session.Close() })
	return session
}

// callTool notes whether a call succeeds, and the JSON of its result or of its error.
func (u *user) callTool(session *mcp.ClientSession, tool, arguments string) {
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	defer cancel()
	place := "tool " + tool
	outcome := subject{toolResult, place, u.situation}
	reply, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(u.expand(arguments))})
	switch {
	case err != nil:
		u.facts.add(outcome, err.Error())
	case reply.IsError:
		u.facts.add(outcome, "isError")
		for _, content := range reply.Content {
			var details any
			if text, ok := content.(*mcp.TextContent); ok && json.Unmarshal([]byte(text.Text), &details) == nil {
				u.note("an error of "+place, details)
			}
		}
	default:
		u.facts.add(outcome, "success")
		u.note(place, reply.StructuredContent)
	}
}
