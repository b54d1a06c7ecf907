package supervisor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"
	"github.com/paddock-run/paddock/runtime/watch"
)

const (
	// restAfter is how long nothing must happen for the supervisor to count as idle.
	restAfter = 2 * time.Second
	// selfCheck is how often it looks whether its lock or its socket has been deleted. While it is
	// idle a watch tells it that, and idleSelfCheck is for what no watch sees, such as a parent that is moved.
	selfCheck     = time.Second
	idleSelfCheck = 15 * time.Second
)

// stay returns when the supervisor is to leave.
func (s *supervisor) stay(ctx context.Context, lock *flock.Flock) {
	giveUp, check, idle := time.After(firstClientWait), time.NewTicker(selfCheck), time.NewTimer(restAfter)
	defer check.Stop()
	defer idle.Stop()
	// The watch is kept only while idle, since the kernel takes some milliseconds to close one, which `down` would wait for.
	var watcher *watch.Watcher
	touched := make(chan string, 1)
	unwatch := func() {
		if watcher != nil {
			go watcher.Close()
			watcher = nil
			check.Reset(selfCheck)
		}
	}
	defer unwatch()
	for !s.decideToLeave(0) {
		select {
		case <-ctx.Done():
			return
		case <-s.news:
			unwatch()
			idle.Reset(restAfter)
			continue
		case <-giveUp:
			s.mu.Lock()
			s.expecting = false
			s.mu.Unlock()
		case <-idle.C:
			watcher = watch.New()
			if _, err := watcher.Files([]string{lock.Path(), s.socket}, offerTo(touched)); err == nil {
				check.Reset(idleSelfCheck)
			}
			// The runtime would take minutes to hand it back.
			debug.FreeOSMemory()
		case <-touched:
		case <-check.C:
		}
		if !s.keepsItsPlace(ctx, lock) {
			return
		}
	}
}

func offerTo(paths chan<- string) func(string) {
	return func(path string) {
		select {
		case paths <- path:
		default:
		}
	}
}

// keepsItsPlace reports whether the data directory is still this supervisor's, and opens its socket again if that is gone.
func (s *supervisor) keepsItsPlace(ctx context.Context, lock *flock.Flock) bool {
	if isDeleted(lock) {
		// The socket's path may be the next supervisor's by now.
		s.listener.SetUnlinkOnClose(false)
		_ = s.listener.Close()
		s.service.Evict(ctx)
		return false
	}
	// A cleaner of /tmp takes sockets that are old.
	if _, err := os.Stat(s.socket); err != nil {
		_ = s.listener.Close()
		_ = s.listen()
	}
	return true
}

func isDeleted(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, err := os.Stat(lock.Path())
	return heldErr == nil && (errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(held, named))
}
