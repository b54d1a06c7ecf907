package watch

import (
	"context"
	"fmt"

	"github.com/fsnotify/fsnotify"
)

// A target is what one watch cares about. Its methods run under the instance's lock.
type target interface {
	// scan watches every folder that the target needs now.
	scan(s *subscription) error
	// notice handles an event for an entry of a watched folder.
	notice(s *subscription, path string, op fsnotify.Op)
	// lose handles the end of watched folders, which were removed or moved.
	lose(s *subscription, folders []string)
	// catchUp scans after events were lost, and reports what has changed.
	catchUp(s *subscription)
	// anyPath is what to report when the changed path is not known.
	anyPath() string
}

// A subscription is one watch: a target and its share of the watched folders.
type subscription struct {
	instance *instance
	target   target
	folders  map[string]struct{}
	changes  chan string
	stop     context.CancelFunc
}

func (in *instance) subscribe(t target, changed func(path string)) (*subscription, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed.Load() {
		return nil, errClosed
	}
	s := &subscription{instance: in, target: t, folders: map[string]struct{}{}, changes: make(chan string, 1)}
	if err := t.scan(s); err != nil {
		s.unwatchAll()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	in.subscriptions[s] = struct{}{}
	go debounce(ctx, s.changes, changed)
	return s, nil
}

// remove gives up the folders of a subscription that has been stopped.
func (s *subscription) remove() {
	s.instance.mu.Lock()
	defer s.instance.mu.Unlock()
	s.unwatchAll()
	delete(s.instance.subscriptions, s)
}

func (s *subscription) report(path string) {
	if collector, ok := s.target.(interface{ collect(path string) }); ok {
		collector.collect(path)
	}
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
	in := s.instance
	if in.closed.Load() {
		return errClosed
	}
	if in.folders[folder] == nil {
		if err := in.startNotifier(); err != nil {
			return err
		}
		if err := in.notifier.Add(folder); err != nil {
			return fmt.Errorf("%s: %w", folder, explainLimit(err, "max_user_watches", 1<<20))
		}
		in.folders[folder] = map[*subscription]struct{}{}
	}
	in.folders[folder][s] = struct{}{}
	s.folders[folder] = struct{}{}
	return nil
}

func (s *subscription) unwatch(folder string) {
	in := s.instance
	delete(s.folders, folder)
	delete(in.folders[folder], s)
	if users, watched := in.folders[folder]; watched && len(users) == 0 {
		delete(in.folders, folder)
		_ = in.notifier.Remove(folder) // the kernel has already dropped a deleted folder
	}
}

func (s *subscription) unwatchAll() {
	for folder := range s.folders {
		s.unwatch(folder)
	}
}
