// Package probes looks at the machine and never touches it: processes,
// listening ports and their owners, and whether a server answers.
package probes

import (
	"context"
	"os"
	"time"
)

// An Identity names one process for good. A pid alone does not, because the
// kernel hands it out again.
type Identity struct {
	PID int `json:"pid"`
	// Start is the kernel's raw start time, which no change of clock moves.
	Start uint64 `json:"start"`
	Boot  string `json:"boot"`
}

// A Process is one row of the process table.
type Process struct {
	Identity
	Parent, Group, Session int
	Name                   string
	// Zombie is true once it has exited and waits only to be reaped.
	Zombie bool
	// OnlyForked is true if it has run no program since it was forked, like a classic daemon.
	OnlyForked bool
}

// Usage is what a process has consumed.
type Usage struct {
	CPU      time.Duration
	Resident uint64
}

// Self returns the identity of the calling process.
func Self() Identity {
	self, _ := Lookup(os.Getpid())
	return self.Identity
}

// Lookup reads one process, which may be a zombie.
func Lookup(pid int) (Process, bool) {
	p, err := lookUp(pid)
	return p, err == nil
}

// Alive reports whether this very process still runs. A zombie does not. One
// that cannot be looked at for want of a descriptor is not taken for gone.
func (id Identity) Alive() bool {
	now, err := lookUp(id.PID)
	return isShortage(err) || err == nil && now.Identity == id && !now.Zombie
}

// Suspended reports whether a signal such as SIGSTOP has paused this very process.
func (id Identity) Suspended() bool { return isSuspended(id.PID) && id.Alive() }

// AwaitExit returns once the process is gone, or with the context's error.
// The process need not be a child. Its wait status is returned when the kernel
// tells it without the process being reaped.
func AwaitExit(ctx context.Context, id Identity) (status int, known bool, err error) {
	status, known = awaitExitEvent(ctx, id)
	// The event only wakes us, and some sandboxes have none: looking decides.
	err = Poll(ctx, func() bool { return !id.Alive() })
	return status, known && err == nil, err
}

// AwaitChild is AwaitExit for a child that the caller is yet to reap. Its pid
// cannot be another's until then, which spares the looks at it.
func AwaitChild(id Identity) {
	if !awaitChildEvent(id.PID) {
		_, _, _ = AwaitExit(context.Background(), id)
	}
}

// Ancestors returns the parents of pid, nearest first.
func Ancestors(pid int) []Process {
	var line []Process
	seen := map[int]bool{pid: true}
	for current, ok := Lookup(pid); ok && !seen[current.Parent]; {
		seen[current.Parent] = true
		if current, ok = Lookup(current.Parent); ok {
			line = append(line, current)
		}
	}
	return line
}

// Family returns a process and those of its descendants that the OS can name
// without a Snapshot, which may be none.
func Family(pid int) []Process {
	p, ok := Lookup(pid)
	if !ok {
		return nil
	}
	family := []Process{p}
	for _, child := range quickChildren(pid) {
		family = append(family, Family(child)...)
	}
	return family
}
