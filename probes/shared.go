//go:build unix

package probes

import "sync"

// A sharedLook lets callers that arrive together have one look, which begins after each of their calls does.
type sharedLook[T any] struct {
	mu     sync.Mutex
	queued *look[T]
	// looking is held while a look is taken.
	looking sync.Mutex
}

type look[T any] struct {
	done  chan struct{}
	found T
	err   error
}

func (s *sharedLook[T]) take(read func() (T, error)) (T, error) {
	s.mu.Lock()
	next := s.queued
	if next != nil {
		s.mu.Unlock()
		<-next.done
		return next.found, next.err
	}
	next = &look[T]{done: make(chan struct{})}
	s.queued = next
	s.mu.Unlock()

	s.looking.Lock()
	defer s.looking.Unlock()
	s.mu.Lock()
	s.queued = nil
	s.mu.Unlock()
	next.found, next.err = read()
	close(next.done)
	return next.found, next.err
}
