//go:build unix

package api

import (
	"time"

	"github.com/paddock-run/paddock/reconcile"
)

// A Status is one project, as `status --json` prints it.
type Status struct {
	Project    Project     `json:"project"`
	Supervisor *Supervisor `json:"supervisor"`
	Resources  []Resource  `json:"resources"`
	Warnings   []string    `json:"warnings,omitempty"`
	// Problems repeats Warnings, each with its cause and its remedy apart.
	Problems []*Error `json:"problems,omitempty"`
}

// Warn adds to Warnings and Problems.
func (s *Status) Warn(warnings ...error) {
	for _, warning := range warnings {
		s.Warnings, s.Problems = append(s.Warnings, warning.Error()), append(s.Problems, Classify(warning))
	}
}

// AllProblems returns each warning as an error, also where a supervisor sent only its text.
func (s Status) AllProblems() []*Error {
	if len(s.Problems) == len(s.Warnings) {
		return s.Problems
	}
	var problems []*Error
	for _, warning := range s.Warnings {
		problems = append(problems, &Error{Code: Failed, Message: warning})
	}
	return problems
}

// A Project is named for display.
type Project struct {
	// ID is short, and stays with the project when its folder moves.
	ID   string `json:"id"`
	Name string `json:"name"`
	Path string `json:"path"`
	// Checkout is nil outside git.
	Checkout *Checkout `json:"checkout,omitempty"`
}

// A Checkout says where a project stands in its git repository.
type Checkout struct {
	// Repository is the git directory that its worktrees share.
	Repository string `json:"repository"`
	// Within is the project's path from the top of its checkout.
	Within string `json:"within"`
	// Branch is the start of the commit if it is on none.
	Branch string `json:"branch"`
	Main   bool   `json:"main"`
	// Removed is true once its folder is gone, or is another checkout's.
	Removed bool `json:"removed,omitempty"`
}

// A Supervisor is the running one. URL is the dashboard's.
type Supervisor struct {
	PID int     `json:"pid"`
	URL *string `json:"url"`
}

// A Resource is where one resource stands. Absent is nil.
type Resource struct {
	ID       string          `json:"id"`
	Kind     string          `json:"kind"`
	State    reconcile.State `json:"state"`
	Reason   *string         `json:"reason"`
	PID      *int            `json:"pid"`
	Port     *int            `json:"port"`
	Ports    map[string]int  `json:"ports"`
	Restarts int             `json:"restarts"`
	ExitCode *int            `json:"exit_code"`

	URL *string `json:"url"`
	// PublicURL is for browsers, and is null unless it has a hostname.
	PublicURL *string    `json:"public_url"`
	Optional  bool       `json:"optional"`
	StartedAt *time.Time `json:"started_at"`
	// CPUSeconds and MemoryBytes sum over the live processes of the resource.
	CPUSeconds  *float64 `json:"cpu_seconds"`
	MemoryBytes *uint64  `json:"memory_bytes"`
	// Lent is true while the user runs it in paddock's place.
	Lent bool `json:"lent"`
	// NextRun is set for a job with a schedule.
	NextRun *time.Time `json:"next_run"`
	// Drift lists where its contents were last found to differ from the file. `up` repairs that.
	Drift []reconcile.FieldChange `json:"drift,omitempty"`
}

// An Event is one piece of news for a follower.
type Event struct {
	// Resources are those that have changed since the last event.
	Resources []Resource `json:"resources,omitempty"`
	Notices   []Notice   `json:"notices,omitempty"`
	// Outcome is set when there is nothing more to wait for.
	Outcome *Outcome `json:"outcome,omitempty"`
}

// A Notice tells of something that a state does not show.
type Notice struct {
	// ID is empty for the project as a whole.
	ID   string `json:"id,omitempty"`
	Text string `json:"text"`
	// Changes is the plan of an apply that a saved file caused.
	Changes []reconcile.Change `json:"changes,omitempty"`
}

// An Outcome is how a wait ended.
type Outcome struct {
	Resources []Resource `json:"resources"`
	Failures  []Failure  `json:"failures"`
	// Idle is true when nothing runs and no watched file can start anything.
	Idle bool `json:"idle,omitempty"`
}

// A Failure is a root cause: a resource that failed by itself.
type Failure struct {
	ID       string          `json:"id"`
	State    reconcile.State `json:"state"`
	Reason   string          `json:"reason"`
	Optional bool            `json:"optional"`
	// Lines are the last that it printed.
	Lines []string `json:"lines"`
	// Waiting lists the resources that cannot start because of it.
	Waiting []string `json:"waiting"`
}

// Failed reports whether anything that is not optional has failed.
func (o Outcome) Failed() bool {
	for _, failure := range o.Failures {
		if !failure.Optional {
			return true
		}
	}
	return false
}

// The ownerships of a port.
const (
	Managed   = "managed"
	Unmanaged = "unmanaged"
	Ambiguous = "ambiguous"
	Unknown   = "unknown"
)

// A Port is one TCP listener and what is known of its owner.
type Port struct {
	Port       int         `json:"port"`
	Address    string      `json:"address"`
	PID        *int        `json:"pid"`
	Command    *string     `json:"command"`
	Ownership  string      `json:"ownership"`
	Candidates []Candidate `json:"candidates"`
}

// A Candidate is a resource that a listener may belong to.
type Candidate struct {
	// Project is the project's path.
	Project    string `json:"project"`
	ProjectID  string `json:"project_id"`
	ID         string `json:"id"`
	Confidence string `json:"confidence"`
}
