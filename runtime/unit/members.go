package unit

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"github.com/paddock-run/paddock/probes"
)

// A census is one look at a unit. Both lists are oldest first.
type census struct {
	members []probes.Process
	// detached are marked but do not belong: named, never signalled.
	detached []probes.Process
	// portsErr is set if the ports could not be read, so that one of the detached may be a member.
	portsErr error
}

// Members returns the live processes of the unit, oldest first: its session,
// those that hold its output, marked ones that hold a declared port, and the
// descendants of all these. Under Scope.Daemons every marked one belongs.
func (u *Unit) Members(table *probes.Table) []probes.Process { return u.census(table).members }

// Detached returns what the command has started that does not belong to the unit, oldest first.
func (u *Unit) Detached(table *probes.Table) []probes.Process { return u.census(table).detached }

func (u *Unit) look() (census, error) {
	found, _, err := u.lookAtTable()
	return found, err
}

func (u *Unit) lookAtTable() (found census, table *probes.Table, err error) {
	unreliable := probes.Reliably(func() {
		// All that belongs to a unit has started after its command did.
		if table, err = scanner.Snapshot(u.Handle().Leader.Start); err == nil {
			found = u.census(table)
		}
	})
	return found, table, cmp.Or(err, unreliable)
}

// confirmedLook looks at least twice before it reports a unit empty. A look takes
// more than an instant, so it can miss both a parent that exits and its new child.
func (u *Unit) confirmedLook() (census, error) {
	const mostLooks = 5
	var previous *probes.Table
	for looks := 1; ; looks++ {
		found, table, err := u.lookAtTable()
		if len(found.members) == 0 {
			err = cmp.Or(err, found.portsErr)
		}
		if err != nil || len(found.members) > 0 || looks == mostLooks || previous != nil && !newcomerHasLeft(previous, table) {
			return found, err
		}
		previous = table
	}
}

// newcomerHasLeft reports whether a process that only the later table has is gone already.
func newcomerHasLeft(earlier, later *probes.Table) bool {
	for _, p := range later.All() {
		if len(earlier.All()) > 0 && p.Start < earlier.All()[0].Start {
			break
		}
		if !slices.Contains(earlier.Session(p.Session), p) && !p.Alive() {
			return true
		}
	}
	return false
}

func (u *Unit) census(table *probes.Table) census {
	handle := u.Handle()
	u.mu.Lock()
	scope := u.scope
	u.mu.Unlock()
	if boot := handle.Leader.Boot; boot != "" && boot != probes.BootID() {
		return census{}
	}

	members := map[int]probes.Process{}
	var add func([]probes.Process)
	add = func(processes []probes.Process) {
		for _, p := range processes {
			if _, known := members[p.PID]; known || p.PID == os.Getpid() || p.Session != handle.Leader.PID && handle.isForeign(p) {
				continue
			}
			members[p.PID] = p
			if !scope.SessionOnly {
				add(table.Children(p.PID))
			}
		}
	}
	session := u.session(table)
	add(session)
	u.noteForebears(session)
	marked, writers := u.marked(unclaimed(table)), u.writers(unclaimed(table))
	isMember := func(p probes.Process) bool { _, ok := members[p.PID]; return ok }
	var portsErr error
	if !scope.SessionOnly {
		for _, stray := range handle.Strays {
			if p, ok := probes.Lookup(stray.PID); ok && p.Identity == stray && !p.Zombie {
				add([]probes.Process{p})
			}
		}
		add(writers)
		if scope.Daemons {
			add(marked)
		}
		var holders []probes.Process
		holders, portsErr = portHolders(scope.Ports, slices.DeleteFunc(slices.Clone(marked), isMember))
		add(holders)
	}
	return census{
		members:  slices.SortedFunc(maps.Values(members), olderFirst),
		detached: slices.DeleteFunc(marked, isMember),
		portsErr: portsErr,
	}
}

// writers need no marker, which a process that retitles itself can erase:
// the FIFOs are as particular to one start as the marker is.
func (u *Unit) writers(table *probes.Table) []probes.Process {
	since := u.Handle().Leader.Start
	if u.dir == "" {
		return table.Writing(u.pipe, since)
	}
	return slices.Concat(table.Writing(u.fifo("out"), since), table.Writing(u.fifo("err"), since))
}

func portHolders(ports []int, among []probes.Process) (holders []probes.Process, _ error) {
	if len(among) == 0 {
		return nil, nil
	}
	for _, port := range ports {
		listeners, err := probes.Listeners(port)
		if err != nil {
			return holders, err
		}
		holders = append(holders, slices.Concat(probes.Holders(listeners, among)...)...)
	}
	return holders, nil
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
