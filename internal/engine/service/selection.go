package service

import (
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// take adds the named resources and their needs to the selection, with the
// file's definitions, and returns the ids that it speaks for.
func (d *desired) take(request api.ApplyRequest, named []string) (scope []string) {
	file, whole := request.Spec, len(request.Names) == 0
	held := file.WithNeeds(named)
	scope = held
	if whole {
		maps.DeleteFunc(d.Wanted, func(id string, _ want) bool { return file.Resource(id) == nil })
		// What an earlier `up` named stays wanted, and follows the file too.
		scope = file.WithNeeds(slices.Concat(named, slices.Sorted(maps.Keys(d.Wanted))))
	}
	isNamed, isHeld := setOf(named), setOf(held)
	scope = slices.DeleteFunc(slices.Clone(scope), func(id string) bool {
		return request.Mode == modeReapply && d.Stopped[id] ||
			request.Mode == api.ModeRestart && !isNamed[id] && (d.isWanted(id) || d.Stopped[id])
	})
	holder := request.Holder
	if request.Mode == api.ModeStart || request.Mode == api.ModeRestart {
		holder = d.foregroundFor(file, named)
	}
	for _, id := range scope {
		if isHeld[id] || !d.isWanted(id) {
			d.hold(file.Resource(id), holder)
		}
	}
	if whole {
		d.Spec, d.Digest = file, request.Digest
	} else {
		d.Spec, d.Digest = d.partlyReplaced(file, setOf(scope)), ""
	}
	if request.Watch {
		d.addWatcher(watcher{Holder: holder, StopGrace: request.StopGrace}, whole, named)
	}
	return scope
}

// foregroundFor returns the foreground `up` that these ids fall under, so that
// its Ctrl-C also ends what `start` and `restart` did beside it.
func (d desired) foregroundFor(file *spec.Project, ids []string) probes.Identity {
	for _, w := range d.Watchers {
		covered := setOf(file.WithNeeds(w.IDs))
		if w.Holder != (probes.Identity{}) && (len(w.IDs) == 0 || !slices.ContainsFunc(ids, func(id string) bool { return !covered[id] })) {
			return w.Holder
		}
	}
	return probes.Identity{}
}

// partlyReplaced returns the file, with the applied definitions of all that runs outside scope.
func (d desired) partlyReplaced(file *spec.Project, scope map[string]bool) *spec.Project {
	merged := &spec.Project{Name: file.Name, Environment: file.Environment, Applications: file.Applications}
	inFile := map[string]bool{}
	for _, resource := range file.Resources {
		if inFile[resource.ID] = true; d.isWanted(resource.ID) && !scope[resource.ID] {
			resource = d.Spec.Resource(resource.ID)
		}
		merged.Resources = append(merged.Resources, resource)
	}
	for _, resource := range d.Spec.Resources {
		if !inFile[resource.ID] {
			merged.Resources = append(merged.Resources, resource)
		}
	}
	return merged
}

func (d *desired) addWatcher(added watcher, whole bool, named []string) {
	if !whole {
		added.IDs = named
	}
	if !slices.ContainsFunc(d.Watchers, func(w watcher) bool { return w.Holder == added.Holder && slices.Equal(w.IDs, added.IDs) }) {
		d.Watchers = append(d.Watchers, added)
	}
}
