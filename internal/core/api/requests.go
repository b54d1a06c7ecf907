//go:build unix

// Package api holds what goes to and from the service, and how it travels
// over the supervisor's socket.
package api

import (
	"time"

	"github.com/paddock-run/paddock/internal/base/errorline"
	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/spec"
)

// A Selection names resources of a project. No names mean the whole project.
type Selection struct {
	Location spec.Location `json:"location"`
	// Spec is the file as the caller read it. Without it, the last applied one serves.
	Spec  *spec.Project `json:"spec,omitempty"`
	Names []string      `json:"names,omitempty"`
	// Digest names the text that Spec was read from.
	Digest string `json:"digest,omitempty"`
}

// A Mode is the command behind an apply.
type Mode string

// The modes of an apply.
const (
	ModeUp      Mode = "up"
	ModeStart   Mode = "start"
	ModeRestart Mode = "restart"
	// ModeLend hands the named process to the user, and starts what it needs.
	ModeLend Mode = "lend"
	// ModeNeed starts what a task needs. Unlike a start by name, it ends no loan and runs no job that would be passed over.
	ModeNeed Mode = "need"
)

// A Claim settles whose the data is, when two folders have both been one project.
type Claim string

// What a folder can say of such data.
const (
	TakeData Claim = "take"
	NewData  Claim = "new"
)

// An ApplyRequest adds resources to what is wanted, as the file defines them now.
type ApplyRequest struct {
	Selection
	Mode  Mode  `json:"mode"`
	Claim Claim `json:"claim,omitempty"`
	// Caller is the caller's environment. Without it, the stored one serves.
	Caller verbatim.Map `json:"caller"`
	// Inherit is the caller's umask, niceness and limits: a unit.Inheritance. Without it, the stored one serves.
	Inherit string `json:"inherit,omitempty"`
	// Holder is a foreground `up`, whose end releases the resources. Zero is detached.
	Holder probes.Identity `json:"holder,omitzero"`
	// Borrower is for ModeLend: the process whose end ends the loan, if any.
	Borrower probes.Identity `json:"borrower,omitzero"`
	// Throwaway has the whole project deleted, data and all, when Holder ends.
	Throwaway bool `json:"throwaway,omitempty"`
	// Watch applies again whenever the file or an env file is saved.
	Watch bool `json:"watch,omitempty"`
	// StopGrace is the caller's default for stop.grace, for those later applies.
	StopGrace time.Duration `json:"stop_grace,omitempty"`
}

// A StopRequest takes resources out of what is wanted.
type StopRequest struct {
	Selection
	// Down also forgets finished jobs and the stored environment.
	Down bool `json:"down,omitempty"`
	// Holder releases only what that foreground `up` holds.
	Holder probes.Identity `json:"holder,omitzero"`
	// Force skips the grace.
	Force bool `json:"force,omitempty"`
}

// Stopped names what was running in one project.
type Stopped struct {
	Path    string   `json:"path"`
	Stopped []string `json:"stopped"`
}

// A Plan is what an apply would do.
type Plan struct {
	Changes []reconcile.Change `json:"changes"`
	Notes   []Note             `json:"notes,omitempty"`
}

// A Note is something to know about resources that is no change.
type Note struct {
	IDs  []string `json:"ids"`
	Text string   `json:"text"`
}

// Accepted answers a change of what is wanted. The loop is then at work on it.
type Accepted struct {
	Changes []reconcile.Change `json:"changes"`
	Notes   []Note             `json:"notes,omitempty"`
	Goal    Goal               `json:"goal"`
	// LogSeq is the first line that the change can have caused.
	LogSeq   uint64   `json:"log_seq"`
	Warnings []string `json:"warnings,omitempty"`
	// Left tells a holder that has let go what runs on, and why.
	Left []string `json:"left,omitempty"`
	// Unscheduled are the jobs whose schedules a stop has ended.
	Unscheduled []string `json:"unscheduled,omitempty"`
}

// A Goal is what to wait for after a change.
type Goal struct {
	Location spec.Location `json:"location"`
	Up       []string      `json:"up,omitempty"`
	Down     []string      `json:"down,omitempty"`
	// Notices is how many notices came before the change.
	Notices int `json:"notices,omitempty"`
}

// A FollowRequest asks for events until a goal is reached or out of reach.
type FollowRequest struct {
	Goal
	// Settle is how long a process with no probe must run to count as up.
	Settle time.Duration `json:"settle,omitempty"`
	// Holder follows on for good, with whatever that foreground `up` holds as the goal.
	Holder probes.Identity `json:"holder,omitzero"`
	// Everything follows on for good, with every resource of the project as the goal.
	Everything bool `json:"everything,omitempty"`
}

// A LogsRequest reads the logs of a selection.
type LogsRequest struct {
	Selection
	Query logs.Query `json:"query"`
	// Level leaves out the less grave lines. A stack trace has the level of the error above it.
	Level errorline.Level `json:"level,omitempty"`
}

// An EnvRequest asks for the environment of one resource, or of the project.
type EnvRequest struct {
	Selection
	Caller verbatim.Map `json:"caller"`
	// Wake is for a caller that is about to use what runs. It counts as use, and starts what sleeps.
	Wake bool `json:"wake,omitempty"`
	// User, if set, is a process that keeps the project awake for as long as it lives.
	User probes.Identity `json:"user,omitzero"`
}

// Focused says what plain localhost leads to.
type Focused struct {
	Project string `json:"project"`
	ID      string `json:"id"`
	URL     string `json:"url"`
}

// An Environment answers an EnvRequest.
type Environment struct {
	// Declared holds the declared variables and ports; All adds the caller's.
	Declared verbatim.Map `json:"declared"`
	All      verbatim.Map `json:"all"`
	Unset    []string     `json:"unset,omitempty"`
	// Dir is the resource's folder, and empty for the project.
	Dir string `json:"dir,omitempty"`
	// Entrance is set for a resource whose commands run inside it.
	Entrance *Entrance `json:"entrance,omitempty"`
}

// An Entrance leads into a container.
type Entrance struct {
	// Args go before a command to run there, or TerminalArgs if that is on a terminal.
	Args         []string `json:"args,omitempty"`
	TerminalArgs []string `json:"terminal_args,omitempty"`
	// Env is the environment of that whole command line.
	Env []string `json:"env,omitempty"`
	// Problem, if set, is why there is no way in.
	Problem string `json:"problem,omitempty"`
}

// A StopPortRequest ends whatever listens on a port.
type StopPortRequest struct {
	Port int `json:"port"`
	// Location is the caller's project, if it is in one.
	Location spec.Location `json:"location,omitzero"`
	// Force allows stopping a resource of another project.
	Force bool `json:"force,omitempty"`
	// PID, if set, is the owner that the caller saw. Any other is left alone.
	PID int `json:"pid,omitempty"`
	// Caller is the process that asks. It and its ancestors are never signalled.
	Caller int           `json:"caller"`
	Grace  time.Duration `json:"grace"`
}

// A PortStopped says what was ended, and what holds the port now.
type PortStopped struct {
	Stopped   *string `json:"stopped"`
	Remaining []Port  `json:"remaining"`
}

// A PruneRequest clears away the projects whose folder is gone.
type PruneRequest struct {
	DryRun bool `json:"dry_run,omitempty"`
	// Path, if set, is that of the one project to clear away.
	Path string `json:"path,omitempty"`
}

// A Pruned is one project that was, or would be, cleared away.
type Pruned struct {
	Path    string   `json:"path"`
	Stopped []string `json:"stopped"`
	Ports   []int    `json:"ports"`
}

// A Keystroke goes to an attached terminal: keys, a new size, or both.
type Keystroke struct {
	Keys    []byte `json:"keys,omitempty"`
	Rows    int    `json:"rows,omitempty"`
	Columns int    `json:"columns,omitempty"`
}
