// Package watch tells when files change: at once through a Watcher, or after
// the fact through a Digest.
package watch

import (
	"errors"
	"sync"
)

// maxInstances leaves most of the 128 that Linux allows a user to editors and other tools.
const maxInstances = 32

// commonRoot is the key of the instance for single files, and for roots that can get none of their own.
const commonRoot = ""

// A Watcher serves any number of watches. It is safe for concurrent use.
//
// The watches under one root share a kernel instance, and each root has its
// own. So a large tree, or a flood of changes in it, holds up no other root.
//
// Each watch calls its function from a goroutine of its own, one call at a
// time. The function may cancel the watch. Cancelling does not wait for a call
// that has begun, nor for another watch's scan.
type Watcher struct {
	// mu is never held across I/O.
	mu        sync.Mutex
	instances map[string]*instance // by root
	// users counts the watches of each root, with those that are still scanning.
	users  map[string]int
	closed bool
}

// New returns a Watcher, which costs nothing until it is used.
func New() *Watcher {
	return &Watcher{instances: map[string]*instance{}, users: map[string]int{}}
}

// Close cancels every watch. Closing twice is harmless.
func (w *Watcher) Close() {
	w.mu.Lock()
	instances := w.instances
	w.instances, w.closed = nil, true
	w.mu.Unlock()
	// Closing an instance waits on the kernel for some milliseconds.
	var closing sync.WaitGroup
	for _, in := range instances {
		closing.Go(in.close)
	}
	closing.Wait()
}

func (w *Watcher) subscribe(root string, t target, changed func(path string)) (cancel func(), err error) {
	root, in := w.join(root)
	if in == nil {
		return nil, errClosed
	}
	s, err := in.subscribe(t, changed)
	if err != nil {
		w.leave(root)
		if _, refused := errors.AsType[noInstanceError](err); refused && root != commonRoot {
			return w.subscribe(commonRoot, t, changed)
		}
		return nil, err
	}
	return sync.OnceFunc(func() {
		s.stop()
		go func() {
			if closed := w.leave(root); !closed {
				s.remove()
			}
		}()
	}), nil
}

// join returns the instance for a root, and the key that it is under. It is nil after Close.
func (w *Watcher) join(root string) (key string, in *instance) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return root, nil
	}
	if w.instances[root] == nil && len(w.instances) >= maxInstances {
		root = commonRoot
	}
	if w.instances[root] == nil {
		w.instances[root] = newInstance()
	}
	w.users[root]++
	return root, w.instances[root]
}

// leave closes an instance when its last user leaves, and reports whether it did.
func (w *Watcher) leave(key string) (closed bool) {
	w.mu.Lock()
	in := w.instances[key]
	w.users[key]--
	last := in != nil && w.users[key] == 0
	if last {
		delete(w.instances, key)
		delete(w.users, key)
	}
	w.mu.Unlock()
	if last {
		in.close()
	}
	return last
}
