package web

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/paddock-run/paddock/internal/core/version"
)

type object = map[string]any

func (s *Server) openAPI(*http.Request) (object, error) {
	paths := object{}
	for _, r := range s.table() {
		reply := object{"text/event-stream": object{"schema": object{"type": "string"}}}
		if r.reply != nil {
			reply = jsonContent(r.reply)
		}
		operation := object{"operationId": r.name, "summary": r.summary, "parameters": r.parameters(), "responses": object{
			"200":     object{"description": "Done", "content": reply},
			"default": object{"description": "Refused or failed", "content": jsonContent(reflect.TypeFor[problem]())},
		}}
		if r.body != nil {
			operation["requestBody"] = object{"content": jsonContent(r.body)}
		}
		paths[r.path] = object{strings.ToLower(r.method): operation}
	}
	return object{
		"openapi": "3.1.0", "info": object{"title": "paddock", "version": version.Build().Version}, "paths": paths,
		// The token is needed only from another user's socket.
		"security":   []object{{}, {"token": []string{}}},
		"components": object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}, nil
}

func (r route) parameters() []object {
	parameters := []object{}
	for _, match := range regexp.MustCompile(`\{(\w+)\}`).FindAllStringSubmatch(r.path, -1) {
		parameters = append(parameters, object{"name": match[1], "in": "path", "required": true, "schema": object{"type": "string"}})
	}
	for _, name := range slices.Sorted(maps.Keys(r.query)) {
		parameters = append(parameters, object{"name": name, "in": "query", "description": r.query[name], "schema": object{"type": "string"}})
	}
	return parameters
}

func jsonContent(t reflect.Type) object {
	schema, _ := jsonschema.ForType(t, &jsonschema.ForOptions{})
	encoded, _ := json.Marshal(schema)
	// A later release may add keys.
	open := strings.NewReplacer(`,"additionalProperties":false`, "", `"additionalProperties":false,`, "").Replace(string(encoded))
	return object{"application/json": object{"schema": json.RawMessage(open)}}
}
