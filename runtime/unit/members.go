package unit

import (
	"maps"
	"os"
	"slices"

	"github.com/paddock-run/paddock/probes"
)

// A census is one look at a unit. Both lists are oldest first.
type census struct {
	members []probes.Process
	// detached carry the marker but do not belong: named, never signalled.
	detached []probes.Process
}

// Members returns the live processes of the unit, oldest first: its session,
// those that hold its output, marked ones that hold a declared port, and the
// descendants of all these.
func (u *Unit) Members(table *probes.Table) []probes.Process { return u.census(table).members }

func (u *Unit) look() (census, error) {
	table, err := probes.Snapshot()
	if err != nil {
		return census{}, err
	}
	return u.census(table), nil
}

// confirmedLook looks twice before it reports a unit empty. A table is not
// read in one instant, so it can miss both a parent that exits and its new child.
func (u *Unit) confirmedLook() (census, error) {
	first, err := probes.Snapshot()
	if err != nil {
		return census{}, err
	}
	if found := u.census(first); len(found.members) > 0 {
		return found, nil
	}
	return u.look()
}

func (u *Unit) census(table *probes.Table) census {
	handle := u.Handle()
	u.mu.Lock()
	scope := u.scope
	u.mu.Unlock()

	members := map[int]probes.Process{}
	var add func([]probes.Process)
	add = func(processes []probes.Process) {
		for _, p := range processes {
			if _, known := members[p.PID]; known || p.PID == os.Getpid() || p.Session != handle.Leader.PID && standsApart(p) {
				continue
			}
			members[p.PID] = p
			if !scope.SessionOnly {
				add(table.Children(p.PID))
			}
		}
	}
	add(u.session(table))
	marked, writers := u.marked(unclaimed(table)), u.writers(unclaimed(table))
	isMember := func(p probes.Process) bool { _, ok := members[p.PID]; return ok }
	if !scope.SessionOnly {
		for _, stray := range handle.Strays {
			if p, ok := probes.Lookup(stray.PID); ok && p.Identity == stray && !p.Zombie {
				add([]probes.Process{p})
			}
		}
		add(writers)
		add(portHolders(scope.Ports, slices.DeleteFunc(slices.Clone(marked), isMember)))
	}
	return census{
		members:  slices.SortedFunc(maps.Values(members), olderFirst),
		detached: slices.DeleteFunc(slices.SortedFunc(slices.Values(marked), olderFirst), isMember),
	}
}

func (u *Unit) marked(table *probes.Table) []probes.Process {
	handle := u.Handle()
	return table.WithVariable(MarkerVariable, handle.Marker, handle.Leader.Start)
}

// writers need no marker, which a process that retitles itself can erase:
// the FIFOs are as particular to one start as the marker is.
func (u *Unit) writers(table *probes.Table) []probes.Process {
	since := u.Handle().Leader.Start
	return slices.Concat(table.Writing(u.fifo("out"), since), table.Writing(u.fifo("err"), since))
}

func standsApart(p probes.Process) bool {
	marker, _ := probes.Variable(p.PID, MarkerVariable)
	return marker == NoUnit
}

func portHolders(ports []int, among []probes.Process) (holders []probes.Process) {
	if len(among) == 0 {
		return nil
	}
	for _, port := range ports {
		listeners, _ := probes.Listeners(port)
		holders = append(holders, slices.Concat(probes.Holders(listeners, among)...)...)
	}
	return holders
}

// Outsiders returns those of the listeners that no process of the unit holds.
func (u *Unit) Outsiders(listeners []probes.Listener) ([]probes.Listener, error) {
	// Nearly always it is the command or its child, found without reading the process table.
	if leader := u.Handle().Leader; leader.Alive() {
		listeners = notHeld(listeners, probes.Family(leader.PID))
	}
	if len(listeners) == 0 {
		return nil, nil
	}
	found, err := u.look()
	return notHeld(listeners, slices.Concat(found.members, found.detached)), err
}

func notHeld(listeners []probes.Listener, among []probes.Process) (rest []probes.Listener) {
	for i, holders := range probes.Holders(listeners, among) {
		if len(holders) == 0 {
			rest = append(rest, listeners[i])
		}
	}
	return rest
}
