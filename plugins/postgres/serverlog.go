//go:build unix

package postgres

import (
	"os"
	"slices"

	"github.com/paddock-run/paddock/internal/base/tail"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/logs"
)

// copyLog passes on what the server has added to its log. It is called with looking held.
func (c *cluster) copyLog(postmaster probes.Postmaster) {
	rec := c.snapshot()
	path, offset := rec.LogFile, rec.LogOffset
	// A server started from a terminal logs where `pg_ctl -l` said, and is followed from now on.
	if postmaster.Running && postmaster.Process.Identity != rec.Started && postmaster.Process.Identity != c.logOf {
		c.logOf = postmaster.Process.Identity
		if actual := probes.ErrorFile(postmaster.Process.PID); tail.Size(actual) > 0 && !probes.SameFile(actual, path) {
			path, offset = actual, tail.Size(actual)
		}
	}
	offset = tail.Copy(c.log, path, offset)
	// The server appends, so paddock's own file can be emptied once it is copied.
	if path == c.runner.logPath(c.id) && offset > int64(c.runner.host.Settings.LogFileMaxBytes) && offset == tail.Size(path) && os.Truncate(path, 0) == nil {
		offset = 0
	}
	if path != rec.LogFile || offset != rec.LogOffset {
		c.mu.Lock()
		c.record.LogFile, c.record.LogOffset = path, offset
		c.mu.Unlock()
		c.save()
	}
}

// mask hides more passwords in the log from now on.
func (c *cluster) mask(passwords []string) {
	c.looking.Lock()
	defer c.looking.Unlock()
	known := c.snapshot().Masks
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, passwords))))
	if c.retired || slices.Equal(all, known) {
		return
	}
	c.mu.Lock()
	c.record.Masks = all
	c.mu.Unlock()
	c.log.Close()
	c.log = c.runner.host.Logs.Writer(c.runner.host.Project, c.id, logs.Stderr, logs.WriterOptions{Masks: all})
}
