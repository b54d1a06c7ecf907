// Package reconcile decides what takes the observed state to the desired one,
// and carries that out. It knows no kind of resource by name.
package reconcile

import (
	"time"

	"github.com/paddock-run/paddock/spec"
)

// A State is where a resource stands.
type State string

// The states of a resource.
const (
	Stopped   State = "stopped"
	Waiting   State = "waiting"
	Blocked   State = "blocked"
	Starting  State = "starting"
	Ready     State = "ready"
	Unhealthy State = "unhealthy"
	Stopping  State = "stopping"
	Crashed   State = "crashed"
	Done      State = "done"
	// Asleep is shown for what is stopped until its project is used again. The loop never gives it.
	Asleep State = "asleep"
)

// A Field is one resolved value of a definition. Definitions are stored and
// compared as fields, and an absent field means its default, so a release that
// adds one restarts nothing.
type Field struct {
	Path string `json:"path"`
	// Value is a keyed hash when Secret is set.
	Value  string `json:"value"`
	Secret bool   `json:"secret,omitempty"`
	// InPlace is true when a change takes effect without a restart.
	InPlace bool `json:"in_place,omitempty"`
}

// A Target is a resource that is wanted, as it is wanted.
type Target struct {
	*spec.Resource
	// Fields are sorted by path.
	Fields []Field
	// Generation rises to ask for a fresh start with no change of definition.
	Generation uint64
	// Blocked says why this definition cannot start, if it cannot.
	Blocked string
	// Recheck says why its fields are to be resolved again once its needs are met.
	Recheck string
}

// Desired is all that one project wants.
type Desired struct {
	Targets []Target
	// Declared holds the ids that are in the file, wanted or not. A finished job
	// is forgotten unless its id maps to true.
	Declared map[string]bool
	// Optional holds the ids, wanted or not, whose failure holds nothing up.
	Optional map[string]bool
	// Needs holds those of every declared id, which order stops through what no longer runs.
	Needs map[string][]string
}

// Observed is what a kind sees of one resource. The zero value is a resource
// of which there is no trace.
type Observed struct {
	Kind   string
	State  State
	Reason string
	// Live is true while there is something to stop.
	Live bool
	// Unseen is true when the look failed. It is then left alone, unless it is to be stopped.
	Unseen bool
	// Borrowed is true for something that existed before, which leaving the file does not stop.
	Borrowed bool
	// Lent is true while the user runs it in paddock's place.
	Lent bool
	// Unfinished is true while a start is yet to be completed, which an update does.
	Unfinished bool
	// Finished is true for a job that is done, and is remembered so as not to run twice.
	Finished bool

	// Fields, Generation and Needs are those it was started or last updated with.
	Fields     []Field
	Generation uint64
	Needs      []string
	// Drift lists where the resource itself differs from its fields.
	Drift []FieldChange
	// RetryAt is when one that has ended is due to start again; zero is never.
	RetryAt time.Time

	PID       int
	Ports     map[string]int
	StartedAt time.Time
	// Timeout is how long it may take to become ready before others stop waiting.
	Timeout  time.Duration
	Restarts int
	ExitCode *int
	// ErrorLine is the line of its output that says why it crashed, if one does.
	ErrorLine string
	// Unproven is true while it counts as ready only because it runs.
	Unproven bool
	// Unconfirmed is true while a probe that an apply asked for has given no verdict.
	Unconfirmed bool
	// Outdated says why it must start anew although its fields are the same, if it must.
	Outdated string
}

// An Action is what a change does to a resource.
type Action string

// The actions of a plan.
const (
	Start   Action = "start"
	Restart Action = "restart"
	Update  Action = "update"
	Stop    Action = "stop"
	Forget  Action = "forget"
	Block   Action = "blocked"
)

// A Change is one step of a plan, with its reason.
type Change struct {
	ID     string        `json:"id"`
	Kind   string        `json:"kind"`
	Action Action        `json:"action"`
	Reason string        `json:"reason"`
	Fields []FieldChange `json:"fields"`
}

// A FieldChange is fit to print: a secret reads "(secret)". Absent is nil.
type FieldChange struct {
	Path string  `json:"path"`
	From *string `json:"from"`
	To   *string `json:"to"`
}
