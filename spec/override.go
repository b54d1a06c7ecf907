package spec

import (
	"slices"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// mergeOverride lays the override file over the main one. Nodes keep their
// positions, so each diagnostic points into the file that holds the mistake.
func mergeOverride(base, override *yamltree.Node) *yamltree.Node {
	switch {
	case base == nil || override == nil:
		return nil
	case base.Kind != yamltree.Map || override.Kind == yamltree.Null:
		return base
	}
	return merge(base, override, nil)
}

// merge combines the values at path: maps merge, null deletes, and anything
// else replaces. base may be nil.
func merge(base, override *yamltree.Node, path []string) *yamltree.Node {
	if override.Kind != yamltree.Map || isProbe(path) {
		return override
	}
	merged := &yamltree.Node{Kind: yamltree.Map, Position: override.Position}
	additions := make(map[string]yamltree.Entry, len(override.Entries))
	for _, entry := range override.Entries {
		additions[entry.Key] = entry
	}
	for _, entry := range base.Pairs() {
		if over, found := additions[entry.Key]; found {
			delete(additions, entry.Key)
			if over.Value.Kind == yamltree.Null {
				continue
			}
			if entry.Value.Kind != yamltree.Map || over.Value.Kind != yamltree.Map {
				entry.KeyAt = over.KeyAt
			}
			entry.Value = merge(entry.Value, over.Value, append(slices.Clip(path), entry.Key))
		}
		merged.Entries = append(merged.Entries, entry)
	}
	// With nothing to delete, a null in env keeps its other meaning: it unsets.
	keepsNull := len(path) > 0 && path[len(path)-1] == "env"
	for _, entry := range override.Entries {
		if _, added := additions[entry.Key]; added && (entry.Value.Kind != yamltree.Null || keepsNull) {
			entry.Value = merge(nil, entry.Value, append(slices.Clip(path), entry.Key))
			merged.Entries = append(merged.Entries, entry)
		}
	}
	return merged
}

// isProbe reports whether path is a process's ready, which merging would leave
// with two probes.
func isProbe(path []string) bool {
	if len(path) == 5 && path[0] == "applications" {
		path = path[2:]
	}
	return len(path) == 3 && (path[0] == "processes" || path[0] == "containers") && path[2] == "ready"
}
