// Package watch tells when files change: at once through a Watcher, or after
// the fact through a Digest.
package watch

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// nameChanges are the operations after which a path leads somewhere else.
const nameChanges = fsnotify.Create | fsnotify.Remove | fsnotify.Rename

// auditDelay lets one look at every watch serve a whole burst of moves.
const auditDelay = 50 * time.Millisecond

var errClosed = errors.New("the watcher is closed")

// A Watcher serves any number of watches from one kernel instance, because
// Linux allows a user only 128 of those. It is safe for concurrent use.
//
// Each watch calls its function from a goroutine of its own, one call at a
// time. The function may cancel the watch. Cancelling does not wait for a call
// that has begun.
type Watcher struct {
	mu            sync.Mutex
	notifier      *fsnotify.Watcher // nil until something is watched
	subscriptions map[*subscription]struct{}
	folders       map[string]map[*subscription]struct{} // by real path
	closed        bool
}

// New returns a Watcher, which costs nothing until it is used.
func New() *Watcher {
	return &Watcher{subscriptions: map[*subscription]struct{}{}, folders: map[string]map[*subscription]struct{}{}}
}

// Close cancels every watch. Closing twice is harmless.
func (w *Watcher) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	for s := range w.subscriptions {
		s.stop()
	}
	clear(w.subscriptions)
	clear(w.folders)
	if w.notifier != nil {
		_ = w.notifier.Close()
	}
}

func (w *Watcher) startNotifier() error {
	if w.notifier != nil {
		return nil
	}
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return explainLimit(err, "max_user_instances", 1024)
	}
	w.notifier = notifier
	// Errors get their own goroutine, which takes no lock: fsnotify sends some
	// while it holds a lock that adding a folder needs.
	missed := make(chan struct{}, 1)
	go func() {
		for err := range notifier.Errors {
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				offer(missed, struct{}{})
			}
		}
	}()
	go w.run(notifier.Events, missed)
	return nil
}

func (w *Watcher) run(events <-chan fsnotify.Event, missed <-chan struct{}) {
	var audit <-chan time.Time
	for {
		select {
		case event, open := <-events:
			if !open {
				return
			}
			if dropped := w.dispatch(event); dropped && audit == nil {
				audit = time.After(auditDelay)
			}
		case <-audit:
			audit = nil
			for _, folder := range w.unheard() {
				w.dispatch(fsnotify.Event{Name: folder, Op: fsnotify.Create})
			}
		case <-missed:
			w.recoverFromOverflow()
		}
	}
}

// dispatch reports whether the event ended the watch of a folder.
func (w *Watcher) dispatch(event fsnotify.Event) (dropped bool) {
	if event.Op&^fsnotify.Chmod == 0 {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	path := filepath.Clean(event.Name)
	if dropped = w.folders[path] != nil && event.Has(nameChanges); dropped {
		w.dropTree(path, event.Op)
	}
	for _, s := range slices.Collect(maps.Keys(w.folders[filepath.Dir(path)])) {
		s.target.notice(s, path, event.Op)
	}
	return dropped
}

// unheard returns the folders that count as watched and are not. A folder that is found
// at its new path before its move is heard of shares the watch of its old path, and ends with it.
func (w *Watcher) unheard() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	silent := maps.Clone(w.folders)
	for _, folder := range w.notifier.WatchList() {
		delete(silent, folder)
	}
	return slices.Sorted(maps.Keys(silent))
}

// dropTree forgets a folder that is no longer at its path. A kernel watch moves
// with its folder, and would go on reporting under the old name.
func (w *Watcher) dropTree(top string, op fsnotify.Op) {
	gone := []string{top}
	if op != fsnotify.Remove { // only an empty folder can be removed
		for folder := range w.folders {
			if strings.HasPrefix(folder, top+string(filepath.Separator)) {
				gone = append(gone, folder)
			}
		}
	}
	losses := map[*subscription][]string{}
	for _, folder := range gone {
		for s := range w.folders[folder] {
			losses[s] = append(losses[s], folder)
			s.unwatch(folder)
		}
	}
	for s, folders := range losses {
		s.target.lose(s, folders)
	}
}

// recoverFromOverflow starts over, since any change may have been among the lost events.
func (w *Watcher) recoverFromOverflow() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for s := range w.subscriptions {
		s.unwatchAll()
	}
	for s := range w.subscriptions {
		s.rescan()
		s.report(s.target.anyPath())
	}
}

// explainLimit adds the remedy to an error that comes from a kernel limit.
func explainLimit(err error, setting string, suggested int) error {
	switch {
	case !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EMFILE):
		return err
	case runtime.GOOS == "linux":
		return fmt.Errorf("the inotify limit is reached (%w); raise it with `sudo sysctl fs.inotify.%s=%d`, or watch less",
			err, setting, suggested)
	default:
		return fmt.Errorf("%w; raise the limit with `ulimit -n` and the sysctl kern.maxfilesperproc, or watch less", err)
	}
}

// offer sends value unless one is already waiting.
func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}
