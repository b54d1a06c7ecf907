package importer

import (
	"maps"
	"slices"
)

// mapAt is nil where there is no map.
func mapAt(values map[string]any, keys ...string) map[string]any {
	for _, key := range keys {
		values, _ = values[key].(map[string]any)
	}
	return values
}

func textOf(value any) string {
	text, _ := value.(string)
	return text
}

// listOf takes a single value for a list of one.
func listOf(value any) []any {
	if items, isList := value.([]any); isList || value == nil {
		return items
	}
	return []any{value}
}

// textsOf gives a map as a list of KEY=VALUE, or of a bare KEY where it has no value.
func textsOf(value any) (texts []string) {
	if entries, isMap := value.(map[string]any); isMap {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if text, hasValue := entries[key].(string); hasValue {
				key += "=" + text
			}
			texts = append(texts, key)
		}
		return texts
	}
	for _, item := range listOf(value) {
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}
