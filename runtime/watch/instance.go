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
	"sync/atomic"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// nameChanges are the operations after which a path leads somewhere else.
const nameChanges = fsnotify.Create | fsnotify.Remove | fsnotify.Rename

// auditDelay lets one look at every watch serve a whole burst of moves.
const auditDelay = 50 * time.Millisecond

var errClosed = errors.New("the watcher is closed")

// An instance is one inotify or kqueue instance, and the watches that share it.
// Its lock is held while a tree is scanned, so those wait for each other.
type instance struct {
	mu            sync.Mutex
	notifier      *fsnotify.Watcher // nil until something is watched
	subscriptions map[*subscription]struct{}
	folders       map[string]map[*subscription]struct{} // by real path
	// closed is set without the lock, so that it can end a scan.
	closed atomic.Bool
}

// A noInstanceError means that the kernel has given this user all the instances that it allows.
type noInstanceError struct{ error }

func (e noInstanceError) Unwrap() error { return e.error }

func newInstance() *instance {
	return &instance{subscriptions: map[*subscription]struct{}{}, folders: map[string]map[*subscription]struct{}{}}
}

func (in *instance) close() {
	in.closed.Store(true)
	in.mu.Lock()
	defer in.mu.Unlock()
	for s := range in.subscriptions {
		s.stop()
	}
	clear(in.subscriptions)
	clear(in.folders)
	if in.notifier != nil {
		_ = in.notifier.Close()
	}
}

func (in *instance) startNotifier() error {
	if in.notifier != nil {
		return nil
	}
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return noInstanceError{explainLimit(err, "max_user_instances", 1024)}
	}
	in.notifier = notifier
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
	go in.run(notifier.Events, missed)
	return nil
}

func (in *instance) run(events <-chan fsnotify.Event, missed <-chan struct{}) {
	var audit <-chan time.Time
	for {
		select {
		case event, open := <-events:
			if !open {
				return
			}
			if dropped := in.dispatch(event); dropped && audit == nil {
				audit = time.After(auditDelay)
			}
		case <-audit:
			audit = nil
			for _, folder := range in.unheard() {
				in.dispatch(fsnotify.Event{Name: folder, Op: fsnotify.Create})
			}
		case <-missed:
			in.recoverFromOverflow()
		}
	}
}

// dispatch reports whether the event ended the watch of a folder.
func (in *instance) dispatch(event fsnotify.Event) (dropped bool) {
	if event.Op&^fsnotify.Chmod == 0 {
		return false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	path := filepath.Clean(event.Name)
	if dropped = in.folders[path] != nil && event.Has(nameChanges); dropped {
		in.dropTree(path, event.Op)
	}
	for _, s := range slices.Collect(maps.Keys(in.folders[filepath.Dir(path)])) {
		s.target.notice(s, path, event.Op)
	}
	return dropped
}

// unheard returns the folders that count as watched and are not. A folder that is found
// at its new path before its move is heard of shares the watch of its old path, and ends with it.
func (in *instance) unheard() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	silent := maps.Clone(in.folders)
	for _, folder := range in.notifier.WatchList() {
		delete(silent, folder)
	}
	return slices.Sorted(maps.Keys(silent))
}

// dropTree forgets a folder that is no longer at its path. A kernel watch moves
// with its folder, and would go on reporting under the old name.
func (in *instance) dropTree(top string, op fsnotify.Op) {
	gone := []string{top}
	if op != fsnotify.Remove { // only an empty folder can be removed
		for folder := range in.folders {
			if strings.HasPrefix(folder, top+string(filepath.Separator)) {
				gone = append(gone, folder)
			}
		}
	}
	losses := map[*subscription][]string{}
	for _, folder := range gone {
		for s := range in.folders[folder] {
			losses[s] = append(losses[s], folder)
			s.unwatch(folder)
		}
	}
	for s, folders := range losses {
		s.target.lose(s, folders)
	}
}

// recoverFromOverflow starts over, since any change may have been among the lost events.
func (in *instance) recoverFromOverflow() {
	in.mu.Lock()
	defer in.mu.Unlock()
	for s := range in.subscriptions {
		s.unwatchAll()
	}
	for s := range in.subscriptions {
		s.target.catchUp(s)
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
