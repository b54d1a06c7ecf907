//go:build unix

package postgres

import (
	"bytes"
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
	from := file.Offset
	file = c.log.Copy(file)
	if file.Path == c.runner.logPath(c.id) && file.Offset > from {
		blotOut(file.Path, from, file.Offset, rec.Masks)
	}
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

// blotOut overwrites the passwords in a stretch of the server's own log, where a failed statement
// can put one. The server only appends, so this moves nothing under it.
func blotOut(path string, from, to int64, passwords []string) {
	const step, overlap = 1 << 20, 1 << 10
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer file.Close()
	for ; from < to; from += step {
		start := max(from-overlap, 0)
		text := make([]byte, min(from+step, to)-start)
		if _, err := file.ReadAt(text, start); err != nil {
			return
		}
		blotted := text
		for _, password := range passwords {
			blotted = bytes.ReplaceAll(blotted, []byte(password), bytes.Repeat([]byte("*"), len(password)))
		}
		if !bytes.Equal(blotted, text) {
			_, _ = file.WriteAt(blotted, start)
		}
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
