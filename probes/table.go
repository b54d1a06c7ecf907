package probes

import (
	"cmp"
	"slices"
	"sync"
)

// A Table holds the live processes of one moment. It is safe to share.
type Table struct {
	all      []Process
	children map[int][]Process
	sessions map[int][]Process
	usage    map[int]Usage

	mu      sync.Mutex
	indexes map[string]*index
	subsets map[string]*Table
}

var snapshots sharedLook[*Table]

// Snapshot reads the process table. The read begins after the call does, and
// callers that arrive together share it, so that stopping a thousand units
// does not read the table a thousand times.
func Snapshot() (*Table, error) { return snapshots.take(readTable) }

func readTable() (*Table, error) {
	rows, usage, err := listProcesses(func(int) bool { return false })
	if err != nil {
		return nil, err
	}
	table := tableOf(rows)
	table.usage = usage
	return table, nil
}

func tableOf(rows []Process) *Table {
	slices.SortFunc(rows, func(a, b Process) int { return cmp.Compare(b.Start, a.Start) })
	return newTable(rows, func(p Process) bool { return !p.Zombie })
}

func newTable(rows []Process, keep func(Process) bool) *Table {
	t := &Table{children: map[int][]Process{}, sessions: map[int][]Process{}, indexes: map[string]*index{}, subsets: map[string]*Table{}}
	for _, p := range rows {
		if keep(p) {
			t.all = append(t.all, p)
			t.children[p.Parent] = append(t.children[p.Parent], p)
			t.sessions[p.Session] = append(t.sessions[p.Session], p)
		}
	}
	return t
}

// Subset returns the processes that a filter keeps. The filter is made, and the
// subset worked out, only for the first caller that asks by this name.
func (t *Table) Subset(name string, filter func() func(Process) bool) *Table {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.subsets[name] == nil {
		t.subsets[name] = newTable(t.all, filter())
	}
	return t.subsets[name]
}

// All returns every live process, newest first.
func (t *Table) All() []Process { return t.all }

// UsageOf is the package's UsageOf. It looks again only if the snapshot has not told it.
func (t *Table) UsageOf(pid int) Usage {
	if usage, known := t.usage[pid]; known {
		return usage
	}
	return UsageOf(pid)
}

// Session returns the members of a session.
func (t *Table) Session(id int) []Process { return t.sessions[id] }

// Children returns the direct children of pid.
func (t *Table) Children(pid int) []Process { return t.children[pid] }

// An index is filled from the newest process back, only as far as is asked for,
// since reading each process's environment or descriptors is what costs.
type index struct {
	byKey map[string][]Process
	read  int
}

func (t *Table) lookUp(name, key string, since uint64, add func([]Process, map[string][]Process)) []Process {
	t.mu.Lock()
	defer t.mu.Unlock()
	x := t.indexes[name]
	if x == nil {
		x = &index{byKey: map[string][]Process{}}
		t.indexes[name] = x
	}
	from := x.read
	for x.read < len(t.all) && t.all[x.read].Start >= since {
		x.read++
	}
	if x.read > from {
		add(t.all[from:x.read], x.byKey)
	}
	return slices.DeleteFunc(slices.Clone(x.byKey[key]), func(p Process) bool { return p.Start < since })
}

// WithVariable returns the processes, started at since or later, that had
// name=value in their environment, as far as the caller may read it.
func (t *Table) WithVariable(name, value string, since uint64) []Process {
	return t.lookUp("$"+name, value, since, func(processes []Process, byValue map[string][]Process) {
		for _, p := range processes {
			if v, ok := Variable(p.PID, name); ok {
				byValue[v] = append(byValue[v], p)
			}
		}
	})
}

// Writing returns the processes, started at since or later, whose stdout or
// stderr is the file at path, which must hold no symbolic link.
func (t *Table) Writing(path string, since uint64) []Process {
	return t.lookUp("output", path, since, indexOutputs)
}
