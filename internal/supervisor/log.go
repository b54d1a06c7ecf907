package supervisor

import (
	"os"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/base/tail"
)

const (
	// logLimit is the size at which the log is moved to its one older file.
	logLimit = 1 << 20
	// logDelay gathers a burst of lines into one write.
	logDelay = 100 * time.Millisecond
)

// A logFile is the supervisor's own log. Writing to it never waits for the disk,
// since lines come from under a loop's lock.
type logFile struct {
	path string

	mu      sync.Mutex
	pending []byte

	// flushing makes flushes take turns.
	flushing sync.Mutex
}

func (l *logFile) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.pending) == 0 {
		time.AfterFunc(logDelay, l.flush)
	}
	if len(l.pending) < logLimit {
		l.pending = append(l.pending, line...)
	}
	return len(line), nil
}

// flush loses the lines if it cannot write them, which must not get in the way of anything else.
func (l *logFile) flush() {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	lines := l.pending
	l.pending = nil
	l.mu.Unlock()
	if len(lines) == 0 {
		return
	}

	// It is copied and emptied, not renamed, because it is also the supervisor's stderr.
	if tail.Size(l.path) > logLimit {
		if old, err := os.ReadFile(l.path); err == nil {
			_ = os.WriteFile(l.path+".1", old, 0o600)
		}
		_ = os.Truncate(l.path, 0)
	}
	if file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = file.Write(lines)
		_ = file.Close()
	}
}
