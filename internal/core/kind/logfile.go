//go:build unix

package kind

import (
	"os"
	"sync"

	"github.com/paddock-run/paddock/internal/base/tail"
	"github.com/paddock-run/paddock/runtime/logs"
)

// A LogFile says how far a server's own log has been copied. It is part of a record.
type LogFile struct {
	Path   string `json:"log_file,omitempty"`
	Offset int64  `json:"log_offset,omitempty"`
}

// A LogFollower copies the file that a server appends to into its resource's log.
// With no supervisor, and once it is closed, it does nothing.
type LogFollower struct {
	open func(masks []string) *logs.Writer

	mu     sync.Mutex
	writer *logs.Writer
}

// FollowLog returns a follower that hides these values.
func (h Host) FollowLog(id string, stream logs.Stream, masks []string) *LogFollower {
	f := &LogFollower{open: func(masks []string) *logs.Writer {
		return h.Logs.Writer(h.Project, id, stream, logs.WriterOptions{Masks: masks})
	}}
	if !h.ReadOnly {
		f.writer = f.open(masks)
	}
	return f
}

// Copy passes on what the file has gained, and returns where to go on from.
func (f *LogFollower) Copy(from LogFile) LogFile {
	if f.isOpen() {
		from.Offset = tail.Copy(f, from.Path, from.Offset)
	}
	return from
}

func (f *LogFollower) isOpen() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.writer != nil
}

// Write adds text to the resource's log.
func (f *LogFollower) Write(text []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.writer == nil {
		return 0, os.ErrClosed
	}
	return f.writer.Write(text)
}

// SetMasks replaces the values to hide from now on.
func (f *LogFollower) SetMasks(masks []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.writer != nil {
		f.writer.Close()
		f.writer = f.open(masks)
	}
}

// Close passes on a line that has no end yet.
func (f *LogFollower) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.writer != nil {
		f.writer.Close()
		f.writer = nil
	}
}
