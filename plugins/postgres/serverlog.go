//go:build unix

package postgres

import (
	"os"
	"slices"

	"github.com/paddock-run/paddock/internal/base/tail"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
)

// copyLog passes on what the server has added to its log. It is called with looking held.
func (c *cluster) copyLog(postmaster probes.Postmaster) {
	rec := c.record.Get()
	file := rec.LogFile
	// A server started from a terminal logs where `pg_ctl -l` said, and is followed from now on.
	if postmaster.Running && postmaster.Process.Identity != rec.Started && postmaster.Process.Identity != c.logOf {
		c.logOf = postmaster.Process.Identity
		if actual := probes.ErrorFile(postmaster.Process.PID); tail.Size(actual) > 0 && !probes.SameFile(actual, file.Path) {
			file = kind.LogFile{Path: actual, Offset: tail.Size(actual)}
		}
	}
	file = c.log.Copy(file)
	// The server appends, so paddock's own file can be emptied once it is copied.
	isFull := file.Offset > int64(c.runner.host.Settings.LogFileMaxBytes) && file.Offset == tail.Size(file.Path)
	if isFull && file.Path == c.runner.logPath(c.id) && os.Truncate(file.Path, 0) == nil {
		file.Offset = 0
	}
	if file != rec.LogFile {
		c.record.Set(func(rec *record) { rec.LogFile = file })
		_ = c.record.Save()
	}
}

// mask hides more passwords in the log from now on.
func (c *cluster) mask(passwords []string) {
	known := c.record.Get().Masks
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, passwords))))
	if !slices.Equal(all, known) {
		c.record.Set(func(rec *record) { rec.Masks = all })
		c.log.SetMasks(all)
	}
}
