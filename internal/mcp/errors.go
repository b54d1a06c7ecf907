package mcp

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
)

// toolError words an error for an agent: PostgreSQL's as JSON, and the CLI's flags as arguments.
func toolError(err error) error {
	if err == nil {
		return nil
	}
	if message := dbtools.Explain(err); message != nil {
		text, _ := json.Marshal(map[string]any{"error": clipMessage(*message)})
		return errors.New(string(text))
	}
	failure := api.Classify(err)
	text := strings.NewReplacer("add --force", "pass force: true", "with --database", "with the database argument").Replace(clip(failure.Message))
	if failure.Code == api.Refused {
		text = "refused: " + text
	}
	return errors.New(text)
}

func clipMessage(message dbtools.ServerMessage) dbtools.ServerMessage {
	message.Message = clip(message.Message)
	message.Detail, message.Hint, message.Context = clipOptional(message.Detail), clipOptional(message.Hint), clipOptional(message.Context)
	return message
}
