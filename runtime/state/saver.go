package state

import (
	"sync"
	"sync/atomic"
	"time"
)

// A Saver keeps one document on disk for many writers. Those that arrive
// together share a write, so that the cost of a thousand starts stays linear.
type Saver struct {
	save func() error

	changes   atomic.Uint64
	scheduled atomic.Bool

	mu    sync.Mutex
	saved uint64
}

// lazyDelay gathers a burst of changes into one write.
const lazyDelay = 20 * time.Millisecond

// NewSaver returns a Saver that calls save, one call at a time, to write the
// document as it stands.
func NewSaver(save func() error) *Saver { return &Saver{save: save} }

// Changed notes a change, to be written soon.
func (s *Saver) Changed() {
	s.changes.Add(1)
	if s.scheduled.CompareAndSwap(false, true) {
		time.AfterFunc(lazyDelay, func() {
			s.scheduled.Store(false)
			// A failure leaves the change unsaved, for the next Flush to report.
			_ = s.Flush()
		})
	}
}

// Flush returns once every change noted so far is written.
func (s *Saver) Flush() error {
	needed := s.changes.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.saved >= needed {
		return nil
	}
	covered := s.changes.Load()
	if err := s.save(); err != nil {
		return err
	}
	s.saved = covered
	return nil
}
