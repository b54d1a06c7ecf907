// Package unit starts a command as a unit, which outlives the program that
// started it and can be adopted by another, and stops the whole of it.
package unit

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
	"golang.org/x/sys/unix"
)

const (
	// MarkerVariable carries, in a unit's environment, a value that is new for each start.
	MarkerVariable = "PADDOCK_UNIT"
	// NoUnit as the marker keeps a process and its children out of every unit,
	// even one that they descend from. Supervisors and database servers carry it.
	NoUnit = "none"
)

// A Handle is what to store in order to find a unit again. It says where to
// look and proves nothing.
type Handle struct {
	// Name is the caller's name for the unit, fit for a file name and with no dot.
	Name   string `json:"name"`
	Marker string `json:"marker"`
	// Leader is zero if the handle was stored before the spawn.
	Leader probes.Identity `json:"leader,omitzero"`
	// Tagged is true if the unit was started with a tag, where the OS has them.
	Tagged bool `json:"tagged,omitempty"`
	// LeaderID is the ID of the leader's probes.Origin.
	LeaderID uint64 `json:"leader_id,omitempty"`
	// Strays are the members outside the session, as found when a stop began.
	Strays []probes.Identity `json:"strays,omitempty"`

	// salvaged is true for a handle that was read from the name of a FIFO.
	salvaged bool
}

// NewHandle returns the handle of a unit that is yet to start. Store it first:
// with it, the unit is found whenever its starter dies.
func NewHandle(name string) Handle { return Handle{Name: name, Marker: rand.Text()[:16], Tagged: true} }

// Handles lists the units that have left their FIFOs in dir, which finds even
// those whose stored handle is lost.
func Handles(dir string) []Handle {
	var found []Handle
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if parts := strings.Split(entry.Name(), "."); len(parts) == 3 && parts[2] == "out" {
			found = append(found, Handle{Name: parts[0], Marker: parts[1], salvaged: true})
		}
	}
	return found
}

// A Scope says which processes belong to a unit besides its session.
type Scope struct {
	// SessionOnly leaves out whatever has detached itself.
	SessionOnly bool
	// Ports are the declared ones: a marked process that holds one belongs.
	Ports []int
	// Daemons makes everything that the command started belong, however it has detached.
	Daemons bool
}

// Output receives what a unit prints. Each writer is closed at its end.
type Output struct {
	Stdout, Stderr Sink
	// Vital reports whether a line is awaited. Output then stays in its FIFO
	// until the sink has it, so that a crash repeats it rather than loses it.
	Vital func() bool
}

// A Sink takes one stream of output.
type Sink interface {
	io.Writer
	// Flush passes on a line that has no end yet.
	Flush()
	Close()
}

// A Unit is a command and all that it has started.
type Unit struct {
	// dir holds the FIFOs, and has no symbolic link in its path.
	dir string
	// pipe names the output of a unit that has no FIFOs.
	pipe     string
	pumps    []*pump
	terminal *Terminal

	leaderGone chan struct{}
	leaderExit Exit

	mu     sync.Mutex
	handle Handle
	scope  Scope
	// witnesses were in the session when it was last known to be ours, at vouchedAt.
	witnesses []probes.Identity
	vouchedAt time.Time
	// forebears holds the origin IDs of the processes that were seen to be from this start.
	forebears map[uint64]bool
}

// An Exit is how a process ended. The zero value is an end that nobody saw.
type Exit struct {
	Known bool `json:"known,omitempty"`
	// Code is 128 plus the signal's number after a signal, as in a shell.
	Code   int            `json:"code,omitempty"`
	Signal syscall.Signal `json:"signal,omitempty"`
}

func exitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Known: true, Code: 128 + int(status.Signal()), Signal: status.Signal()}
	}
	return Exit{Known: true, Code: status.ExitStatus()}
}

// ExitOf returns how a child that was waited for has ended.
func ExitOf(state *os.ProcessState) Exit { return exitOf(state.Sys().(syscall.WaitStatus)) }

// Success reports an exit that is known to be 0.
func (e Exit) Success() bool { return e.Known && e.Code == 0 }

func (e Exit) String() string {
	switch {
	case !e.Known:
		return "ended with an unknown exit code"
	case e.Signal != 0:
		return "killed by " + unix.SignalName(e.Signal)
	default:
		return fmt.Sprintf("exited with code %d", e.Code)
	}
}

// Handle returns what to store now.
func (u *Unit) Handle() Handle {
	u.mu.Lock()
	defer u.mu.Unlock()
	handle := u.handle
	handle.Strays = slices.Clone(handle.Strays)
	return handle
}

// SetScope changes which processes belong to the unit.
func (u *Unit) SetScope(scope Scope) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.scope = scope
}

// Terminal returns the unit's terminal, or nil if it has none.
func (u *Unit) Terminal() *Terminal { return u.terminal }

func (u *Unit) fifo(stream string) string {
	return filepath.Join(u.dir, u.handle.Name+"."+u.handle.Marker+"."+stream)
}

func (u *Unit) watchLeader(isChild bool) {
	leader := u.handle.Leader
	u.leaderGone = make(chan struct{})
	wasAlive := isChild || leader.Alive()
	if wasAlive {
		leaders.Store(leader.PID, leader)
	}
	go func() {
		defer close(u.leaderGone)
		var status syscall.WaitStatus
		var known bool
		if isChild {
			probes.AwaitChild(leader)
		} else {
			var raw int
			raw, known, _ = probes.AwaitExit(context.Background(), leader)
			status = syscall.WaitStatus(raw)
		}
		leaders.CompareAndDelete(leader.PID, leader)
		if wasAlive {
			u.vouch()
		}
		if isChild {
			// It is reaped last, so that its pid is nobody else's while it counts as a leader.
			_, err := syscall.Wait4(leader.PID, &status, 0, nil)
			known = err == nil
		}
		if known {
			u.leaderExit = exitOf(status)
		}
	}()
}

// AwaitLeader returns once the command itself has ended. Others of the unit may live on.
func (u *Unit) AwaitLeader(ctx context.Context) (Exit, error) {
	select {
	case <-u.leaderGone:
		return u.leaderExit, nil
	case <-ctx.Done():
		return Exit{}, ctx.Err()
	}
}

// AwaitEmpty returns, with what has detached, once nothing of the unit is left.
// It tells seen of each member that it waits for. While patient reports true, a
// detached process counts too: a daemon needs a moment to bind the port that shows it belongs.
func (u *Unit) AwaitEmpty(ctx context.Context, patient func() bool, seen func(probes.Process)) (left []probes.Process, err error) {
	for began := time.Now(); ctx.Err() == nil; {
		found, err := u.confirmedLook()
		switch {
		case err == nil && len(found.members) > 0:
			seen(found.members[0])
			u.awaitMember(ctx, found.members[0])
			continue
		case err == nil && (len(found.detached) == 0 || !patient()):
			return found.detached, nil
		case err == nil:
			seen(found.detached[0])
		}
		select {
		case <-ctx.Done():
		case <-time.After(probes.Pace(time.Since(began))):
		}
	}
	return nil, ctx.Err()
}

// Drain returns once all that the unit has printed so far has reached its Output.
func (u *Unit) Drain() {
	for _, p := range u.pumps {
		p.drain()
	}
}

// Release removes the FIFOs of a unit that is gone. Output from a process that
// was left running is still read.
func (u *Unit) Release() {
	u.Drain()
	for _, stream := range []string{"in", "err", "out"} {
		_ = os.Remove(u.fifo(stream))
	}
}
