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
	Target Target
	// MayYetBind is for a unit that was never ready. A daemon that has only just
	// detached then gets the time to bind a declared port, which shows that it belongs.
	MayYetBind bool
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

// A unit that was asked to end gets this long to do so before the signal.
const afterAsking = time.Second

// Stop signals the unit, waits out the grace, kills what is left, and returns
// once it has seen that nothing is. When ctx ends, so does the grace. It
// returns the processes that had detached and were left running.
func (u *Unit) Stop(ctx context.Context, policy StopPolicy) (left []probes.Process, err error) {
	if !policy.MayYetBind {
		return u.stopMembers(ctx, policy)
	}
	awaited := u.awaitBinding()
	left, err = u.stopMembers(ctx, policy)
	if err != nil || !hasNewcomer(left, awaited) {
		return left, err
	}
	// One that has detached during the stop gets its time too, and then a whole grace.
	u.awaitBinding()
	policy.Ask = nil
	return u.stopMembers(ctx, policy)
}

func (u *Unit) stopMembers(ctx context.Context, policy StopPolicy) (left []probes.Process, err error) {
	s := &stopper{unit: u, policy: policy}
	var steps []Step
	if policy.Ask != nil {
		members, err := s.look()
		if err != nil {
			return nil, err
		}
		policy.Ask(len(members) > 0)
		steps = append(steps, Step{Limit: min(afterAsking, policy.Grace)})
	}
	steps = append(steps, Step{policy.Signal, policy.Grace}, Step{syscall.SIGKILL, afterKilling})
	err = Ladder{Look: s.look, Steps: steps, Send: s.signal, Wait: s.wait, Killing: s.killing, due: s.due}.Stop(ctx)
	if err == nil {
		awaitReaping(s.killed)
	}
	return s.detached, err
}

// A stopper gives a Ladder what is particular to a unit.
type stopper struct {
	unit   *Unit
	policy StopPolicy
	// detached is from the latest look.
	detached []probes.Process
	killed   []probes.Process
	// turns is nil except while the processes get the stop signal in turn.
	turns *turns
}

func (s *stopper) due(members []probes.Process, signal syscall.Signal) []probes.Process {
	inTurn := s.policy.Target == TargetLeader || s.policy.Target == TargetTree
	if !inTurn || signal == 0 || signal == syscall.SIGKILL {
		s.turns = nil
		return members
	}
	if s.turns == nil {
		s.turns = &turns{unit: s.unit, policy: s.policy, signalled: map[probes.Identity]bool{}}
	}
	return s.turns.next(members)
}

// look returns the members, and remembers those outside the session.
func (s *stopper) look() ([]probes.Process, error) {
	u := s.unit
	found, err := u.confirmedLook()
	s.detached = found.detached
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
	return found.members, err
}

// wait waits for every member. So a process born meanwhile, such as a shutdown
// hook, is signalled only once those are gone.
func (s *stopper) wait(ctx context.Context, members []probes.Process) {
	if s.turns != nil {
		s.policy.Waiting(members)
		s.turns.wait(ctx, members)
		return
	}
	for i, p := range members {
		if p.Alive() {
			s.policy.Waiting(members[i:])
			s.unit.awaitMember(ctx, p)
		}
	}
}

func (s *stopper) killing(members []probes.Process) {
	s.killed = members
	// A unit whose own signal is SIGKILL has outlasted no grace.
	if s.policy.Signal != syscall.SIGKILL {
		s.policy.Killing(members)
	}
}

func (s *stopper) signal(members []probes.Process, signal syscall.Signal) {
	group := s.unit.Handle().Leader.PID
	inGroup := func(p probes.Process) bool { return p.Group == group }
	// One signal to the group also reaches a child forked this instant. A
	// live member shows that the group's number has not been given out again.
	wholeGroup := s.turns == nil && group > 1 && slices.ContainsFunc(members, func(p probes.Process) bool {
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
	alive := false
	check := func() { alive = id.Alive() }
	if probes.Reliably(check) != nil {
		// The pin may have taken the last descriptor.
		_ = process.Release()
		if err := probes.Reliably(check); err != nil || !alive {
			return err
		}
		return syscall.Kill(id.PID, signal)
	}
	if !alive {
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
