//go:build unix

package kind

import (
	"maps"
	"slices"
	"sync"

	"github.com/paddock-run/paddock/reconcile"
)

// An Instance is one start of a resource, from its spawn until it is forgotten.
type Instance interface {
	comparable
	// Observe does no I/O.
	Observe() reconcile.Observed
}

// Instances holds what a runner is following, by id. Embedded in the runner, it
// provides IDs and Observe. The zero value is empty, and safe for concurrent use.
type Instances[T Instance] struct {
	mu   sync.Mutex
	byID map[string]T
}

// Get returns an instance, or nil.
func (all *Instances[T]) Get(id string) T {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byID[id]
}

// Put adds an instance, in place of any with that id.
func (all *Instances[T]) Put(id string, instance T) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byID == nil {
		all.byID = map[string]T{}
	}
	all.byID[id] = instance
}

// Delete drops an instance.
func (all *Instances[T]) Delete(id string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byID, id)
}

// All returns the instances, in no order.
func (all *Instances[T]) All() []T {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Collect(maps.Values(all.byID))
}

// IDs implements Runner.
func (all *Instances[T]) IDs() []string {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.AppendSeq(make([]string, 0, len(all.byID)), maps.Keys(all.byID))
}

// Observe implements Runner.
func (all *Instances[T]) Observe(id string) (reconcile.Observed, bool) {
	var none T
	if instance := all.Get(id); instance != none {
		return instance.Observe(), true
	}
	return reconcile.Observed{}, false
}
