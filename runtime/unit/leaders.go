package unit

import (
	"sync"

	"github.com/paddock-run/paddock/probes"
)

// leaders holds the identity of each unit's command, for as long as that runs.
var leaders sync.Map

// unclaimed narrows a table to the processes outside the sessions of running commands. Those
// inside belong to that session's unit and no other, so nobody need read their environment or
// descriptors, which is most of what a look costs.
func unclaimed(table *probes.Table) *probes.Table {
	return table.Subset("unclaimed", func() func(probes.Process) bool {
		claimed := map[int]bool{}
		for _, p := range table.All() {
			if p.PID == p.Session {
				_, claimed[p.PID] = leaders.Load(p.Identity)
			}
		}
		return func(p probes.Process) bool { return !claimed[p.Session] }
	})
}
