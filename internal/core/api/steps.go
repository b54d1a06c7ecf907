//go:build unix

package api

import (
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/spec"
)

// A StepRequest asks for a step's references to be resolved. It stores nothing.
type StepRequest struct {
	EnvRequest
	Step spec.Step `json:"step"`
}

// A ResolvedStep is ready to run.
type ResolvedStep struct {
	Args  []string       `json:"args,omitempty"`
	With  map[string]any `json:"with,omitempty"`
	Dir   string         `json:"dir"`
	Env   verbatim.Map   `json:"env"`
	Masks verbatim.List  `json:"masks,omitempty"`
	// Outside holds the values that come from env files and env.NAME.
	Outside verbatim.Map `json:"outside,omitempty"`
}

// A Task is one of the file's, as it is listed.
type Task struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Needs       []string `json:"needs"`
}

// TasksOf lists them.
func TasksOf(declared []spec.Task) []Task {
	tasks := []Task{}
	for _, task := range declared {
		tasks = append(tasks, Task{task.Name, task.Description, append([]string{}, task.Needs...)})
	}
	return tasks
}

// The ends of a step.
const (
	StepPassed  = "passed"
	StepFailed  = "failed"
	StepCached  = "cached"
	StepSkipped = "skipped"
)

// A StepResult is how one step ended.
type StepResult struct {
	Name    string  `json:"name"`
	Status  string  `json:"status"`
	Reason  *string `json:"reason"`
	Seconds float64 `json:"seconds"`
	// Output is the end of what it printed, unless that went straight to a terminal.
	Output string `json:"output"`
}

// Cells returns the step's row in a table of results.
func (r StepResult) Cells() (status, name, took, reason string) {
	if r.Seconds > 0 {
		took = display.Duration(time.Duration(r.Seconds * float64(time.Second)))
	}
	return r.Status, display.Inert(r.Name), took, display.Inert(Value(r.Reason))
}

// AnyFailed reports whether a step has failed.
func AnyFailed(results []StepResult) bool {
	return slices.ContainsFunc(results, func(r StepResult) bool { return r.Status == StepFailed })
}

// AllPassed reports whether every step has passed, now or with the same inputs before.
func AllPassed(results []StepResult) bool {
	return !slices.ContainsFunc(results, func(r StepResult) bool { return r.Status != StepPassed && r.Status != StepCached })
}
