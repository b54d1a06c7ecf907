package main

import (
	"encoding/json"
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func wantPlainSchema(t *testing.T, place string, value any) {
	t.Helper()
	schema, _ := value.(map[string]any)
	for key := range schema {
		if !slices.Contains([]string{"type", "description", "properties", "required", "items", "enum"}, key) {
			t.Errorf("%s has the keyword %s", place, key)
		}
	}
	switch kind, _ := schema["type"].(string); kind {
	case "string", "integer", "number", "boolean":
	case "array":
		wantPlainSchema(t, place+"[]", schema["items"])
	case "object":
		properties, has := schema["properties"].(map[string]any)
		equal(t, place+" has properties", has, true)
		for name, property := range properties {
			wantPlainSchema(t, place+"."+name, property)
		}
	default:
		t.Errorf("%s has the type %v", place, schema["type"])
	}
}

func TestMCPInputsSuitTheStrictestClient(t *testing.T) {
	w := newWorld(t, "processes: {web: {command: echo hello, once: true}}")
	w.run("up", "-d")
	transport := &sdk.CommandTransport{Command: w.command(t.Context(), "paddock", "mcp", "--here", "--allow-apply")}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	defer session.Close()
	listed, err := session.ListTools(t.Context(), nil)
	must(t, err)
	equal(t, "all the tools are listed", len(listed.Tools) >= 26, true)
	for _, tool := range listed.Tools {
		wantPlainSchema(t, tool.Name, tool.InputSchema)
	}
	for arguments, want := range map[string]string{
		`{"application_id": "web", "process_id": null, "since_seq": null, "limit": null, "match": null}`: "hello",
		`{"application_id": null}`:               "missing properties",
		`null`:                                   "missing properties",
		`{"application_id": "web", "limt": 1}`:   "limt",
		`{"application_id": "web", "limit": -1}`: "minimum",
	} {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "read_logs", Arguments: json.RawMessage(arguments)})
		must(t, err)
		equal(t, arguments+" is refused", result.IsError, want != "hello")
		contains(t, result.Content[0].(*sdk.TextContent).Text, want)
	}
}
