package unit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
)

// A StopPolicy says how to end a unit.
type StopPolicy struct {
	Signal syscall.Signal
	Grace  time.Duration
	// Ask, if set, asks the unit to end before any signal. It is told whether anything is left to signal.
	Ask func(hasMembers bool)
	// Found is called when the handle has changed, before the signal that
	// would cut the trail to a descendant.
	Found func(Handle)
	// Waiting is told which processes have yet to exit.
	Waiting func([]probes.Process)
	// Killing is told which processes outlasted the grace.
	Killing func([]probes.Process)
}

const (
	// A unit that was asked to end gets this long to do so before the signal.
	afterAsking = time.Second
	// SIGKILL is not instant for a process with much memory or a stuck disk.
	afterKilling = 10 * time.Second
)

// Stop signals the unit, waits out the grace, kills what is left, and returns
// once it has seen that nothing is. When ctx ends, so does the grace. It
// returns the processes that had detached and were left running.
func (u *Unit) Stop(ctx context.Context, policy StopPolicy) (left []probes.Process, err error) {
	s := stopper{u, policy}
	found, err := s.look()
	if err != nil {
		return nil, err
	}
	if policy.Ask != nil {
		policy.Ask(len(found.members) > 0)
		found, err = s.signalUntilEmpty(ctx, found, 0, min(afterAsking, policy.Grace))
	}
	if err == nil {
		found, err = s.signalUntilEmpty(ctx, found, policy.Signal, policy.Grace)
	}
	if err == nil && len(found.members) > 0 {
		policy.Killing(found.members)
		found, err = s.signalUntilEmpty(context.WithoutCancel(ctx), found, syscall.SIGKILL, afterKilling)
	}
	if err == nil && len(found.members) > 0 {
		err = fmt.Errorf("cannot stop %s: still there after SIGKILL; it may belong to another user, or be stuck on a disk", Describe(found.members))
	}
	return found.detached, err
}

type stopper struct {
	unit   *Unit
	policy StopPolicy
}

// look takes a census and remembers the members outside the session.
func (s stopper) look() (census, error) {
	found, err := s.unit.confirmedLook()
	u := s.unit
	u.mu.Lock()
	known := len(u.handle.Strays)
	for _, p := range found.members {
		if p.Session != u.handle.Leader.PID && !slices.Contains(u.handle.Strays, p.Identity) {
			u.handle.Strays = append(u.handle.Strays, p.Identity)
		}
	}
	grown := len(u.handle.Strays) > known
	u.mu.Unlock()
	if grown {
		s.policy.Found(u.Handle())
	}
	return found, err
}

// signalUntilEmpty signals the members and waits for them. Processes born
// meanwhile, such as a shutdown hook, are signalled only once those are gone.
func (s stopper) signalUntilEmpty(ctx context.Context, found census, signal syscall.Signal, limit time.Duration) (census, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var err error
	for err == nil && len(found.members) > 0 {
		if signal != 0 {
			s.signal(found.members, signal)
		}
		for i, p := range found.members {
			if p.Alive() {
				s.policy.Waiting(found.members[i:])
				s.unit.awaitMember(ctx, p)
			}
		}
		if found, err = s.look(); ctx.Err() != nil {
			break
		}
	}
	return found, err
}

func (s stopper) signal(members []probes.Process, signal syscall.Signal) {
	group := s.unit.Handle().Leader.PID
	inGroup := func(p probes.Process) bool { return p.Group == group }
	// One signal to the group also reaches a child forked this instant. A
	// live member shows that the group's number has not been given out again.
	wholeGroup := group > 1 && slices.ContainsFunc(members, func(p probes.Process) bool {
		now, ok := probes.Lookup(p.PID)
		return ok && now.Identity == p.Identity && inGroup(now)
	})
	// A suspended process acts on a signal only once it is continued.
	for _, signal := range []syscall.Signal{signal, syscall.SIGCONT} {
		if wholeGroup {
			_ = syscall.Kill(-group, signal)
		}
		for _, p := range members {
			if now, _ := probes.Lookup(p.PID); !wholeGroup || !inGroup(now) {
				_ = Signal(p.Identity, signal)
			}
		}
	}
}

// Signal sends a signal to one process, if it is still the one named. One
// that is gone is no error.
func Signal(id probes.Identity, signal syscall.Signal) error {
	if id.PID <= 1 {
		return nil
	}
	// On Linux this pins the process, so it cannot change after the check.
	process, err := os.FindProcess(id.PID)
	if err != nil {
		return err
	}
	defer func() { _ = process.Release() }()
	if !id.Alive() {
		return nil
	}
	if err := process.Signal(signal); !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	return nil
}

// Describe names processes for a message: "node (pid 12), sh (pid 9)".
func Describe(processes []probes.Process) string {
	const most = 3
	var names []string
	for _, p := range processes[:min(most, len(processes))] {
		names = append(names, fmt.Sprintf("%s (pid %d)", p.Name, p.PID))
	}
	if len(processes) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(processes)-most)
	}
	return strings.Join(names, ", ")
}
