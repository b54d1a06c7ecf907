package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// plainInputs suits the tools' inputs to every client. Calls are still validated against the full schemas.
func plainInputs(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, ok := request.(*sdk.CallToolRequest); ok && call.Params != nil {
			call.Params.Arguments = withoutNulls(call.Params.Arguments)
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
			list.Tools, err = plainTools(list.Tools)
		}
		return result, err
	}
}

// withoutNulls is for models that send null for each argument that they have no value for.
func withoutNulls(raw json.RawMessage) json.RawMessage {
	var arguments map[string]json.RawMessage
	if json.Unmarshal(raw, &arguments) != nil {
		return raw
	}
	if arguments == nil {
		return nil
	}
	maps.DeleteFunc(arguments, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	kept, _ := json.Marshal(arguments)
	return kept
}

// A plainSchema has only the keywords that every client takes. One that meets another may refuse all the tools.
type plainSchema struct {
	Type        plainType               `json:"type"`
	Description string                  `json:"description,omitempty"`
	Properties  map[string]*plainSchema `json:"properties,omitzero"`
	Required    []string                `json:"required,omitempty"`
	Items       *plainSchema            `json:"items,omitempty"`
	Enum        []string                `json:"enum,omitempty"`
}

// A plainType is one type, read also from a list of it and null.
type plainType string

func (t *plainType) UnmarshalJSON(raw []byte) error {
	var types []string
	if json.Unmarshal(raw, &types) != nil {
		return json.Unmarshal(raw, (*string)(t))
	}
	if at := slices.IndexFunc(types, func(name string) bool { return name != "null" }); at >= 0 {
		*t = plainType(types[at])
	}
	return nil
}

// plainTools returns copies, since the server keeps the tools that it lists.
func plainTools(tools []*sdk.Tool) (plain []*sdk.Tool, err error) {
	for _, tool := range tools {
		input := &plainSchema{Properties: map[string]*plainSchema{}}
		full, err := json.Marshal(tool.InputSchema)
		if err == nil {
			err = json.Unmarshal(full, input)
		}
		if err != nil {
			return nil, err
		}
		copied := *tool
		copied.InputSchema = input
		plain = append(plain, &copied)
	}
	return plain, nil
}
