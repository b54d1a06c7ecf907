package spec

import (
	"maps"
	"slices"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// commonKeys have fields of their own in a Resource.
var commonKeys = []string{"description", "enabled", "optional", "needs", "port", "ports"}

// buildKeys builds an entry of a kind that Register added, which has no struct.
func buildKeys(b *builder, d *declaration, s scope, r *Resource) {
	keys := map[string]any{}
	for _, entry := range d.Value.Pairs() {
		if !slices.Contains(commonKeys, entry.Key) {
			keys[entry.Key] = b.untyped(entry.Value, s)
		}
	}
	// An empty map would come back from JSON as nil.
	if len(keys) > 0 {
		r.Keys = keys
	}
}

// untyped returns a value in the types that JSON decodes it to, so a stored Project equals a loaded one.
func (b *builder) untyped(node *yamltree.Node, s scope) any {
	switch node.Kind {
	case yamltree.Null:
		return nil
	case yamltree.Map:
		entries := map[string]any{}
		for _, entry := range node.Entries {
			entries[entry.Key] = b.untyped(entry.Value, s)
		}
		return entries
	case yamltree.List:
		items := []any{}
		for _, item := range node.Items {
			items = append(items, b.untyped(item, s))
		}
		return items
	}
	return string(b.template(node, s))
}

// templatesIn lists the scalars of an untyped value, always in the same order.
func templatesIn(value any) []Template {
	var templates []Template
	switch value := value.(type) {
	case string:
		templates = append(templates, Template(value))
	case []any:
		for _, item := range value {
			templates = append(templates, templatesIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			templates = append(templates, templatesIn(value[key])...)
		}
	}
	return templates
}
