package unit

import (
	"maps"
	"os"
	"slices"

	"github.com/paddock-run/paddock/probes"
)

// marked returns the processes that came from this start, oldest first. That says
// who started them, and not that they belong: a tmux server is marked too.
func (u *Unit) marked(table *probes.Table) []probes.Process {
	handle := u.Handle()
	since := handle.Leader.Start
	found := slices.Concat(table.WithVariable(MarkerVariable, handle.Marker, since), table.Tagged(handle.tag(), since))
	found = append(found, u.offspring(table, found)...)
	slices.SortFunc(found, olderFirst)
	return slices.DeleteFunc(slices.Compact(found), func(p probes.Process) bool { return handle.isForeign(p) || handle.isSibling(p) })
}

// isSibling reports whether a process comes from another child of the caller. A short
// command that the supervisor ran just as it spawned this unit has inherited the tag.
func (h Handle) isSibling(p probes.Process) bool {
	self := os.Getpid()
	// Pid 1 is given every orphan.
	return self != 1 && h.Leader.Start != 0 && slices.ContainsFunc(append(probes.Ancestors(p.PID), p), func(forebear probes.Process) bool {
		return forebear.Parent == self && forebear.Identity != h.Leader
	})
}

// offspring returns what the leader, or any process that was seen to come from it,
// has forked. It stands in for the tag on macOS, and finds nothing on Linux.
func (u *Unit) offspring(table *probes.Table, marked []probes.Process) (found []probes.Process) {
	handle := u.Handle()
	if !handle.Tagged || handle.LeaderID == 0 {
		return nil
	}
	u.noteForebears(marked)
	u.mu.Lock()
	parents := append(slices.Collect(maps.Keys(u.forebears)), handle.LeaderID)
	u.mu.Unlock()
	for i := 0; i < len(parents); i++ {
		for _, child := range table.ForkedBy(parents[i], handle.Leader.Start) {
			if id := probes.OriginOf(child.PID).ID; !handle.isForeign(child) {
				found = append(found, child)
				if !slices.Contains(parents, id) {
					parents = append(parents, id)
				}
			}
		}
	}
	u.noteForebears(found)
	return found
}

// noteForebears remembers processes, so that their children are known once they have gone.
func (u *Unit) noteForebears(processes []probes.Process) {
	handle := u.Handle()
	if handle.LeaderID == 0 {
		return
	}
	for _, p := range processes {
		// Alive is asked last, so the ID is known to be this process's.
		if id := probes.OriginOf(p.PID).ID; id != 0 && !handle.isForeign(p) && p.Alive() {
			u.mu.Lock()
			if u.forebears == nil {
				u.forebears = map[uint64]bool{}
			}
			u.forebears[id] = true
			u.mu.Unlock()
		}
	}
}
