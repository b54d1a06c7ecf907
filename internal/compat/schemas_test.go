package compat

import (
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// surveySchemas reads what the routes and the MCP tools declare, which includes keys that no scenario brings out.
func surveySchemas(u *user) {
	u.write("paddock.yaml", "processes: {web: {command: sleep 600}}")
	u.run("up -d")

	description := u.send("GET", "/api/openapi.json", "").json(u.t)
	paths, _ := at(description, "paths").(object)
	for path, methods := range paths {
		for method, operation := range methods.(object) {
			u.facts.addRoute(strings.ToUpper(method)+" "+path, operation, description)
		}
	}

	session := u.connectOverStdio()
	for tool, err := range session.Tools(u.t.Context(), nil) {
		must(u.t, err)
		place := "tool " + tool.Name
		u.facts.add(subject{endpoint, "MCP", tool.Name})
		u.facts.addSchema(subject{argument, place, "$"}, tool.InputSchema, tool.InputSchema)
		u.facts.addSchema(subject{jsonKey, place, "$"}, tool.OutputSchema, tool.OutputSchema)
	}
	// Some clients refuse a schema that allows null, so only a call can show that null is still taken.
	reply := func(arguments map[string]any) string {
		result, err := session.CallTool(u.t.Context(), &sdk.CallToolParams{Name: "read_logs", Arguments: arguments})
		must(u.t, err)
		return result.Content[0].(*sdk.TextContent).Text
	}
	if reply(map[string]any{"application_id": "none", "since_seq": nil}) == reply(map[string]any{"application_id": "none"}) {
		u.facts.add(subject{argument, "tool read_logs", "$.since_seq"}, null)
	}
}

func (f facts) addRoute(route string, operation, root any) {
	schemaOf := func(keys ...string) any { return at(at(operation, keys...), "content", "application/json", "schema") }
	f.add(subject{endpoint, "REST", route}, fmt.Sprint(at(operation, "operationId")))
	f.addSchema(subject{argument, route, "$"}, schemaOf("requestBody"), root)
	f.addSchema(subject{jsonKey, route, "$"}, schemaOf("responses", "200"), root)
	f.addSchema(subject{jsonKey, route, "error"}, schemaOf("responses", "default"), root)

	f.add(subject{argument, route, "parameters"})
	for _, parameter := range listAt(operation, "parameters") {
		s := subject{argument, route, fmt.Sprint("parameters.", at(parameter, "name"))}
		f.addSchema(s, at(parameter, "schema"), root)
		if at(parameter, "required") != true {
			f.add(s, absent)
		}
	}
}
