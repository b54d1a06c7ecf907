//go:build unix

package kind

import "sync"

// Instances holds what a kind is following, by id. The zero value is empty, and safe for concurrent use.
type Instances[T any] struct {
	mu   sync.Mutex
	byID map[string]*T
}

// Get returns an instance, or nil.
func (all *Instances[T]) Get(id string) *T {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byID[id]
}

// Put adds an instance, in place of any with that id.
func (all *Instances[T]) Put(id string, instance *T) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byID == nil {
		all.byID = map[string]*T{}
	}
	all.byID[id] = instance
}

// Delete drops an instance.
func (all *Instances[T]) Delete(id string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byID, id)
}

// All yields each instance. It holds the lock meanwhile, so the loop's body must not call the other methods.
func (all *Instances[T]) All(yield func(id string, instance *T) bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for id, instance := range all.byID {
		if !yield(id, instance) {
			return
		}
	}
}
