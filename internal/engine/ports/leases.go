// Package ports leases ports, says who holds one, and ends its holder on request.
package ports

import (
	"slices"

	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/runtime/state"
)

// Leases is the table of one data directory, kept on disk.
type Leases struct {
	*leases.Table
	saver *state.Saver
}

// NewLeases returns the stored leases, which save writes again after a change.
func NewLeases(stored []leases.Lease, save func([]leases.Lease) error) *Leases {
	l := &Leases{Table: leases.NewTable(stored)}
	l.saver = state.NewSaver(func() error { return save(l.All()) })
	return l
}

// Flush returns once every change is on disk.
func (l *Leases) Flush() error { return l.saver.Flush() }

// Renew is that of the table, and saves it soon.
func (l *Leases) Renew(request leases.Request) (int, error) {
	defer l.saver.Changed()
	return l.Table.Renew(request)
}

// Release is that of the table, and saves it soon.
func (l *Leases) Release(match func(leases.Lease) bool) bool {
	released := l.Table.Release(match)
	if released {
		l.saver.Changed()
	}
	return released
}

// A Table is Leases, or a Draft of them.
type Table interface {
	Get(leases.Key) (leases.Lease, bool)
	Renew(leases.Request) (int, error)
	Release(match func(leases.Lease) bool) bool
}

// A Draft is a copy of the leases, in which one project's are changed. Nothing comes of it unless it is committed.
type Draft struct {
	*leases.Table
	source  *Leases
	project string
	before  []leases.Lease
}

// Draft begins one.
func (l *Leases) Draft(project string) *Draft {
	copied := leases.NewTable(l.All())
	return &Draft{Table: copied, source: l, project: project, before: copied.Of(project)}
}

// Commit reports false, and changes nothing, if the project's leases have changed
// since the draft began, or another project has leased one of its ports.
func (d *Draft) Commit() bool {
	after := d.Of(d.project)
	if !d.source.Exchange(d.project, d.before, after) {
		return false
	}
	if !slices.Equal(d.before, after) {
		d.source.saver.Changed()
	}
	return true
}

// Undo takes back a commit, as far as nothing else has changed.
func (d *Draft) Undo() {
	d.source.Exchange(d.project, d.Of(d.project), d.before)
	d.source.saver.Changed()
}

// HolderOf returns the id of the resource that holds a port, or "".
func HolderOf(have map[string]reconcile.Observed, port int) string {
	for id, got := range have {
		for _, held := range got.Ports {
			if held == port && got.Live && (got.PID != 0 || got.Finished) {
				return id
			}
		}
	}
	return ""
}
