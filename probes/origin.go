package probes

import "strconv"

// An Origin tells where a process came from, even after it has changed its
// environment, title, session and parent. What the OS does not offer is zero.
type Origin struct {
	// Tag is a number that children inherit. On Linux it is the soft
	// RLIMIT_LOCKS, which the kernel does not enforce.
	Tag uint64
	// ID is never given to another process during this boot. ParentID is the ID of
	// the process that forked this one, even once that has gone. macOS has both.
	ID, ParentID uint64
}

// Tagged returns the processes, started at since or later, that carry a tag.
func (t *Table) Tagged(tag, since uint64) []Process {
	return t.lookUp("origin", originKey("tag", tag), since, indexOrigins)
}

// ForkedBy returns the processes, started at since or later, whose Origin has this ParentID.
func (t *Table) ForkedBy(id, since uint64) []Process {
	return t.lookUp("origin", originKey("parent", id), since, indexOrigins)
}

func originKey(kind string, number uint64) string { return kind + strconv.FormatUint(number, 10) }

func indexOrigins(processes []Process, index map[string][]Process) {
	for _, p := range processes {
		origin := OriginOf(p.PID)
		if key := originKey("tag", origin.Tag); origin.Tag != 0 {
			index[key] = append(index[key], p)
		}
		if key := originKey("parent", origin.ParentID); origin.ParentID != 0 {
			index[key] = append(index[key], p)
		}
	}
}
