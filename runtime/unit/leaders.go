package unit

import (
	"sync"

	"github.com/paddock-run/paddock/probes"
)

// leaders maps the pid of each unit's command to its identity, for as long as that runs.
var leaders sync.Map

func isLeader(pid int) bool {
	_, found := leaders.Load(pid)
	return found
}

// scanner leaves out the running commands. Each belongs to its own unit alone, which looks it up by itself.
var scanner = probes.Scanner{Omit: isLeader}

// unclaimed narrows a table to the processes outside the sessions of running commands. Those
// inside belong to that session's unit and no other, so nobody need read their environment or
// descriptors, which is most of what a look costs.
func unclaimed(table *probes.Table) *probes.Table {
	return table.Subset("unclaimed", func() func(probes.Process) bool {
		return func(p probes.Process) bool { return !isLeader(p.Session) }
	})
}
