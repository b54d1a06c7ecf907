package watch

import (
	"context"
	"fmt"

	"github.com/fsnotify/fsnotify"
)

// A target is what one watch cares about. Its methods run under the watcher's lock.
type target interface {
	// scan watches every folder that the target needs now.
	scan(s *subscription) error
	// notice handles an event for an entry of a watched folder.
	notice(s *subscription, path string, op fsnotify.Op)
	// lose handles the end of watched folders, which were removed or moved.
	lose(s *subscription, folders []string)
	// anyPath is what to report when the changed path is not known.
	anyPath() string
}

// A subscription is one watch: a target and its share of the watched folders.
type subscription struct {
	watcher *Watcher
	target  target
	folders map[string]struct{}
	changes chan string
	stop    context.CancelFunc
}

func (w *Watcher) subscribe(t target, changed func(path string)) (cancel func(), err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil, errClosed
	}
	s := &subscription{watcher: w, target: t, folders: map[string]struct{}{}, changes: make(chan string, 1)}
	if err := t.scan(s); err != nil {
		s.unwatchAll()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	w.subscriptions[s] = struct{}{}
	go debounce(ctx, s.changes, changed)
	return s.cancel, nil
}

func (s *subscription) cancel() {
	s.stop()
	s.watcher.mu.Lock()
	defer s.watcher.mu.Unlock()
	s.unwatchAll()
	delete(s.watcher.subscriptions, s)
}

func (s *subscription) report(path string) {
	offer(s.changes, path)
}

// rescan scans again and lets go of the folders that are no longer needed.
func (s *subscription) rescan() {
	before := s.folders
	s.folders = map[string]struct{}{}
	if err := s.target.scan(s); err != nil {
		s.report(s.target.anyPath()) // what cannot be watched may have changed
	}
	for folder := range before {
		if _, needed := s.folders[folder]; !needed {
			s.unwatch(folder)
		}
	}
}

func (s *subscription) watch(folder string) error {
	w := s.watcher
	if w.folders[folder] == nil {
		if err := w.startNotifier(); err != nil {
			return err
		}
		if err := w.notifier.Add(folder); err != nil {
			return fmt.Errorf("%s: %w", folder, explainLimit(err, "max_user_watches", 1<<20))
		}
		w.folders[folder] = map[*subscription]struct{}{}
	}
	w.folders[folder][s] = struct{}{}
	s.folders[folder] = struct{}{}
	return nil
}

func (s *subscription) unwatch(folder string) {
	w := s.watcher
	delete(s.folders, folder)
	delete(w.folders[folder], s)
	if users, watched := w.folders[folder]; watched && len(users) == 0 {
		delete(w.folders, folder)
		_ = w.notifier.Remove(folder) // the kernel has already dropped a deleted folder
	}
}

func (s *subscription) unwatchAll() {
	for folder := range s.folders {
		s.unwatch(folder)
	}
}
