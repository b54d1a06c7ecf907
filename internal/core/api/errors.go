package api

import (
	"errors"
	"fmt"
	"strings"
)

// The exit codes of the CLI, which are also the classes of error.
const (
	Failed  = 1
	Usage   = 2
	Refused = 3
)

// A Reason names an error whose remedy depends on how paddock is being driven,
// so that each adapter can give its own.
type Reason string

// The reasons of errors.
const (
	// OtherProjectsPort is a port that a resource of another project holds.
	OtherProjectsPort Reason = "other_projects_port"
	// SeveralDatabases is a request that names no database, of a cluster that declares several.
	SeveralDatabases Reason = "several_databases"
	// StaleLoginEntry is a login entry that writing it again would put right.
	StaleLoginEntry Reason = "stale_login_entry"
)

// An Error is a failure with its class.
type Error struct {
	Code int `json:"code"`
	// Message is the whole text, with the remedy as the command line words it.
	Message string `json:"message"`
	Reason  Reason `json:"reason,omitempty"`
	// Remedy is the end of Message that says what to do, if it was given apart.
	Remedy string `json:"remedy,omitempty"`
	// Cause is Message without the remedy. It is set whenever Remedy is.
	Cause string `json:"cause,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Usagef returns an error for something that could not be tried.
func Usagef(format string, args ...any) error { return errorf(Usage, format, args...) }

// Refusef returns an error for something that would not be safe.
func Refusef(format string, args ...any) error { return errorf(Refused, format, args...) }

func errorf(code int, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithRemedy adds to an error what to do about it. The reason may be empty.
func WithRemedy(err error, reason Reason, remedy string) *Error {
	cause := err.Error()
	return &Error{Code: Classify(err).Code, Message: cause + "; " + remedy, Reason: reason, Remedy: remedy, Cause: cause}
}

// Reword returns the message with an adapter's own remedy, if it has one for the error's reason.
func (e *Error) Reword(remedies map[Reason]string) string {
	if remedy, ok := remedies[e.Reason]; ok {
		return e.Cause + "; " + remedy
	}
	return e.Message
}

// Explain returns an error's cause and its remedy, which may be empty.
func Explain(err error) (cause, remedy string) {
	if classed := Classify(err); classed.Remedy != "" {
		return classed.Cause, classed.Remedy
	}
	return err.Error(), ""
}

// Classify gives any error a class; one that has none has Failed.
func Classify(err error) *Error {
	classed, ok := errors.AsType[*Error](err)
	if !ok {
		return &Error{Code: Failed, Message: err.Error()}
	}
	whole := *classed
	whole.Message = err.Error()
	if classed.Remedy != "" {
		// Whoever wrapped it has put more of the cause in front.
		cause, endsInRemedy := strings.CutSuffix(whole.Message, "; "+classed.Remedy)
		whole.Cause = cause
		if !endsInRemedy {
			whole.Reason, whole.Remedy, whole.Cause = "", "", ""
		}
	}
	return &whole
}
