package mcp

import (
	"encoding/json"
	"errors"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
)

// remedies name a tool's arguments, where the command line's name flags.
var remedies = map[api.Reason]string{
	api.OtherProjectsPort: "pass force: true to stop it",
	api.SeveralDatabases:  "choose one with the database argument",
}

// toolError words an error for an agent, and gives PostgreSQL's as JSON.
func toolError(err error) error {
	if err == nil {
		return nil
	}
	if message := dbtools.Explain(err); message != nil {
		text, _ := json.Marshal(map[string]any{"error": clipMessage(*message)})
		return errors.New(string(text))
	}
	failure := api.Classify(err)
	text := clip(failure.Reword(remedies))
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
