package logs

import (
	"context"
	"maps"
	"slices"
)

// A follower is told which resources have new lines, never the lines
// themselves, so however far it falls behind it costs a writer nothing more.
type follower struct {
	project string
	ids     []string            // sorted; empty for all
	changed map[string]struct{} // guarded by the store's lock
	wake    chan struct{}
}

func (s *Store) subscribe(project string, ids []string) *follower {
	f := &follower{project: project, ids: ids, changed: map[string]struct{}{}, wake: make(chan struct{}, 1)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.followers[f] = struct{}{}
	return f
}

func (s *Store) unsubscribe(f *follower) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.followers, f)
}

// wakeFollowers needs the store's lock held.
func (s *Store) wakeFollowers(r resource) {
	for f := range s.followers {
		_, named := slices.BinarySearch(f.ids, r.id)
		if f.project != r.project || len(f.ids) > 0 && !named {
			continue
		}
		f.changed[r.id] = struct{}{}
		select {
		case f.wake <- struct{}{}:
		default:
		}
	}
}

// takeChanges returns the resources written since the last call, and the number after their lines.
func (s *Store) takeChanges(f *follower) (ids []string, until uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids = slices.Collect(maps.Keys(f.changed))
	clear(f.changed)
	return ids, s.sequence.next
}

func (r *reader) follow(ctx context.Context, f *follower) error {
	for last := false; !last; {
		select {
		case <-f.wake:
		case <-ctx.Done():
		case <-r.store.closed:
		}
		last = ctx.Err() != nil || r.store.isClosed()
		ids, until := r.store.takeChanges(f)
		if until <= r.readUntil {
			continue
		}
		s := r.scan(ids, r.readUntil, until)
		s.resumes = true
		if err := r.send(context.WithoutCancel(ctx), s); err != nil {
			return err
		}
		r.readUntil = until
	}
	return nil
}
