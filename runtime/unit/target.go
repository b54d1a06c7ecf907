package unit

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
)

// A Target says which processes of a unit get its stop signal, and when.
// SIGKILL always goes to all of them.
type Target string

const (
	// TargetAll signals every process at once. The zero Target does the same.
	TargetAll Target = "all"
	// TargetLeader signals the command's own process alone.
	TargetLeader Target = "leader"
	// TargetTree signals the topmost programs, and a child only once its parent
	// has gone or the grace is nearly over.
	TargetTree Target = "tree"
)

// Under TargetTree, those not yet signalled get a fifth of the grace, and at most this.
const longestLastCall = 5 * time.Second

// turns decides whose turn it is for the stop signal, under TargetLeader and TargetTree.
type turns struct {
	unit   *Unit
	policy StopPolicy
	// lastCall is when all that is left gets the signal. It is zero under TargetLeader.
	lastCall  time.Time
	signalled map[probes.Identity]bool
	// passOn is true under TargetLeader while nothing but shells has been signalled.
	passOn bool
	// suspended is a shell that is kept alive for the sake of its terminal.
	suspended probes.Identity
}

// next returns the members to signal now, each parent before its children.
func (t *turns) next(members []probes.Process) (due []probes.Process) {
	if t.policy.Target == TargetLeader {
		due = t.nextLeaders(members)
	} else {
		due = t.nextInTree(members)
	}
	for _, p := range due {
		t.signalled[p.Identity] = true
	}
	return due
}

func (t *turns) isSignalled(p probes.Process) bool { return t.signalled[p.Identity] }

// nextLeaders returns the command's process. The topmost that it left stand in for it if it
// had gone before the stop, or was a shell that died of the signal and so told nobody.
func (t *turns) nextLeaders(members []probes.Process) []probes.Process {
	if len(t.signalled) > 0 && (!t.passOn || slices.ContainsFunc(members, t.isSignalled) || t.leaderTrappedIt()) {
		return nil
	}
	due := topmost(members)
	if i := slices.IndexFunc(members, t.isLeader); i >= 0 {
		due = members[i : i+1]
	}
	t.passOn = !slices.ContainsFunc(due, func(p probes.Process) bool { return !isShell(p) })
	return due
}

func (t *turns) isLeader(p probes.Process) bool { return p.Identity == t.unit.Handle().Leader }

func (t *turns) leaderTrappedIt() bool {
	if !t.signalled[t.unit.Handle().Leader] {
		return false
	}
	// It has exited, so this waits only for it to be reaped.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	exit, _ := t.unit.AwaitLeader(ctx)
	return exit.Known && exit.Signal == 0
}

func (t *turns) nextInTree(members []probes.Process) (due []probes.Process) {
	if t.lastCall.IsZero() {
		t.lastCall = time.Now().Add(t.policy.Grace - min(t.policy.Grace/5, longestLastCall))
		t.suspendTerminalShell(members)
	}
	others := slices.DeleteFunc(slices.Clone(members), func(p probes.Process) bool { return p.Identity == t.suspended })
	if len(others) == 0 || !time.Now().Before(t.lastCall) {
		return slices.DeleteFunc(slices.Clone(members), t.isSignalled)
	}
	var add func(probes.Process)
	add = func(p probes.Process) {
		// What a signalled shell starts afterwards is its trap at work, and is left to finish.
		if t.isSignalled(p) {
			return
		}
		due = append(due, p)
		// A shell passes no signal on, and runs its trap only once its command has ended.
		if isShell(p) {
			for _, child := range others {
				if child.Parent == p.PID {
					add(child)
				}
			}
		}
	}
	for _, p := range topmost(others) {
		add(p)
	}
	return due
}

// suspendTerminalShell makes a shell that leads a terminal the last to go, since its end
// sends SIGHUP to all the others. Suspended, it cannot go on with its script meanwhile.
func (t *turns) suspendTerminalShell(members []probes.Process) {
	i := slices.IndexFunc(members, t.isLeader)
	if t.unit.terminal != nil && len(members) > 1 && i >= 0 && isShell(members[i]) && Signal(members[i].Identity, syscall.SIGSTOP) == nil {
		t.suspended = members[i].Identity
	}
}

// wait returns when it may be another's turn: a member has exited, or the grace is nearly over.
func (t *turns) wait(ctx context.Context, members []probes.Process) {
	if time.Now().Before(t.lastCall) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, t.lastCall)
		defer cancel()
	} else if !t.lastCall.IsZero() && slices.ContainsFunc(members, func(p probes.Process) bool { return !t.isSignalled(p) }) {
		// The last call came between the look and now.
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	parents := map[int]bool{}
	for _, p := range members {
		parents[p.Parent] = true
	}
	var waits sync.WaitGroup
	for _, p := range members {
		// The exit of a pool's worker changes nothing, and is not worth a look.
		if parents[p.PID] || t.isSignalled(p) || t.policy.Target == TargetLeader {
			waits.Go(func() {
				defer cancel()
				t.unit.awaitMember(ctx, p)
			})
		}
	}
	waits.Wait()
}

// topmost returns the processes whose parent is not among them.
func topmost(processes []probes.Process) []probes.Process {
	present := map[int]bool{}
	for _, p := range processes {
		present[p.PID] = true
	}
	return slices.DeleteFunc(slices.Clone(processes), func(p probes.Process) bool { return present[p.Parent] })
}

var shells = []string{"sh", "ash", "bash", "csh", "dash", "fish", "ksh", "mksh", "tcsh", "yash", "zsh"}

// isShell goes by the command line, since the name of a shell that runs a script is the script's.
func isShell(p probes.Process) bool {
	args := probes.CommandLine(p.PID)
	// A login shell has a dash before its name.
	return len(args) > 0 && slices.Contains(shells, strings.TrimPrefix(filepath.Base(args[0]), "-"))
}
