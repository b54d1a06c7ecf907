package dbtools

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
)

const noSuchDatabase = "3D000"

// A ServerMessage is an error or a notice, as the server wrote it.
type ServerMessage struct {
	Severity string  `json:"severity"`
	Code     string  `json:"code"`
	Message  string  `json:"message"`
	Detail   *string `json:"detail"`
	Hint     *string `json:"hint"`
	Context  *string `json:"context"`
	// Position counts the characters of the SQL from 1.
	Position *int `json:"position"`
}

// Explain returns what the server said, or nil if the error is not the server's.
func Explain(err error) *ServerMessage {
	cause, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return nil
	}
	return &ServerMessage{
		Severity: cause.Severity, Code: cause.Code, Message: cause.Message,
		Detail: optional(cause.Detail), Hint: optional(cause.Hint), Context: optional(cause.Where), Position: optional(int(cause.Position)),
	}
}

func hasCode(err error, code string) bool {
	message := Explain(err)
	return message != nil && message.Code == code
}

func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
