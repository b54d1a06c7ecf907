//go:build unix

package checkout

import (
	"maps"
	"os"
	"slices"

	"github.com/paddock-run/paddock/spec"
)

// Siblings returns a project's location in each checkout of its repository that has its file, the
// main one first, and then those of the removed checkouts that still have an entry.
func (r *Registry) Siblings(location spec.Location) (all []spec.Location) {
	here := Of(location.Dir)
	listed := map[string]bool{}
	for _, other := range append([]Checkout{here.Main()}, here.Linked()...) {
		file := here.Counterpart(location.File, other)
		if _, err := os.Stat(file); err != nil || other.Root == "" {
			continue
		}
		if sibling := r.Resolve(spec.LocationOf(file)).Location; !listed[sibling.ID()] {
			all, listed[sibling.ID()] = append(all, sibling), true
		}
	}
	own, _ := evidenceOf(location)
	entries := r.Entries()
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		e := entries[id]
		if !listed[id] && e.Repository == here.Repository && e.Evidence.Within == own.Within && e.Evidence.File == own.File {
			all = append(all, e.Location)
		}
	}
	return all
}
