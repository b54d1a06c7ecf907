package unit

import (
	"cmp"
	"slices"
	"syscall"

	"github.com/paddock-run/paddock/probes"
)

// Find looks for the unit of a stored handle in a process table, and touches
// nothing. The unit may turn out to have no members.
func Find(dir string, handle Handle, scope Scope, table *probes.Table) *Unit {
	u := &Unit{dir: dir, handle: handle, scope: scope}
	if handle.Leader.PID != 0 {
		return u
	}
	evidence := u.writers(table)
	// An intent with no pid is from a spawn a moment before its starter died, when
	// nothing can have detached yet. Later, the marker alone may be on a browser.
	if !handle.salvaged {
		evidence = append(evidence, table.WithVariable(MarkerVariable, handle.Marker, 0)...)
	}
	if len(evidence) > 0 {
		first := slices.MinFunc(evidence, olderFirst)
		u.handle.Leader = probes.Identity{PID: first.Session}
		if first.PID == first.Session {
			u.handle.Leader = first.Identity
		}
	}
	return u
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
	_ = u.readOutput(output)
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
