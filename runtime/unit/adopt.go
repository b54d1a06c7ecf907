package unit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/paddock-run/paddock/probes"
)

// Find looks for the unit of a stored handle in a process table, and touches
// nothing. The unit may turn out to have no members.
func Find(dir string, handle Handle, scope Scope, table *probes.Table) *Unit {
	u := &Unit{dir: dir, handle: handle, scope: scope}
	u.findLeader(table)
	return u
}

// findLeader completes a handle that was stored before the spawn, if its session is still there.
func (u *Unit) findLeader(table *probes.Table) {
	if u.handle.Leader.PID != 0 {
		return
	}
	evidence := u.writers(table)
	// A handle from the name of a FIFO may be old, and its marker by now on a browser.
	if !u.handle.salvaged {
		evidence = append(evidence, u.marked(table)...)
	}
	// The command itself has run a program. A session that a mere fork leads is a daemon's.
	evidence = slices.DeleteFunc(evidence, func(p probes.Process) bool {
		leader, _ := probes.Lookup(p.Session)
		return leader.OnlyForked
	})
	if len(evidence) > 0 {
		first := slices.MinFunc(evidence, olderFirst)
		u.handle.Leader = probes.Identity{PID: first.Session}
		if first.PID == first.Session {
			u.handle.Leader, u.handle.LeaderID = first.Identity, probes.OriginOf(first.PID).ID
		}
	}
}

// Probe marks a command as a probe of the unit, so that KillProbes can find it.
func (h Handle) Probe(command Command) Command {
	command.Env = append(slices.Clip(command.Env), MarkerVariable+"="+h.Marker+"-probe")
	return command
}

// KillProbes ends the probes that were running when their supervisor died.
func (h Handle) KillProbes(table *probes.Table) {
	for _, p := range table.WithVariable(MarkerVariable, h.Marker+"-probe", h.Leader.Start) {
		_ = Signal(p.Identity, syscall.SIGKILL)
	}
}

// Adopt takes over a unit that Find returned: it reads on from its FIFOs and
// watches for its end. If the FIFOs are gone, only the output is lost.
func (u *Unit) Adopt(output Output) {
	if err := u.readOutput(output); errors.Is(err, errFewDescriptors) {
		_, _ = fmt.Fprintln(output.Stderr, "paddock: its output is not being read:", err)
	}
	u.watchLeader(false)
}

func olderFirst(a, b probes.Process) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.PID, b.PID))
}

// Abandon stops reading, so that what the unit prints from now on waits in its
// FIFOs for whoever adopts it.
func (u *Unit) Abandon() {
	for _, p := range u.pumps {
		p.abandon()
	}
}
