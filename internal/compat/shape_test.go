package compat

import (
	"fmt"
	"slices"
	"strings"
)

type object = map[string]any

// Programs compare these keys with fixed words, so the words are recorded too.
var keysOfFixedWords = []string{".state", ".kind", ".action", ".stream", ".severity", ".ownership"}

// Whether a reply catches one of these states is a matter of timing.
var passingStates = []string{"starting", "stopping"}

// addShape records the keys and types of all the JSON values that one place gave.
func (f facts) addShape(place, path string, values []any) {
	var objects []object
	var elements []any
	for _, value := range values {
		f.add(subject{jsonKey, place, path}, typeOf(value))
		switch value := value.(type) {
		case object:
			objects = append(objects, value)
		case []any:
			elements = append(elements, value...)
		case string:
			isFixedWord := slices.ContainsFunc(keysOfFixedWords, func(key string) bool { return strings.HasSuffix(path, key) })
			if isFixedWord && !slices.Contains(passingStates, value) {
				f.add(subject{word, place, path}, value)
			}
		}
	}
	if len(elements) > 0 {
		f.addShape(place, path+"[]", elements)
	}
	byKey := map[string][]any{}
	for _, o := range objects {
		for key, value := range o {
			byKey[key] = append(byKey[key], value)
		}
	}
	for key, found := range byKey {
		f.addShape(place, path+"."+key, found)
		if len(found) < len(objects) {
			f.add(subject{jsonKey, place, path + "." + key}, absent)
		}
	}
}

func typeOf(value any) string {
	switch value.(type) {
	case object:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case float64:
		return "number"
	case bool:
		return "boolean"
	default:
		return null
	}
}

// addSchema records the keys and types that a JSON Schema declares. References are looked up in root.
func (f facts) addSchema(s subject, schema, root any) {
	node, isObject := schema.(object)
	if !isObject {
		return
	}
	f.add(s, declaredTypes(node)...)
	below := func(suffix string) subject { return subject{s.category, s.place, s.name + suffix} }
	properties, _ := node["properties"].(object)
	for key, property := range properties {
		f.add(below("." + key))
		f.addSchema(below("."+key), property, root)
		if !slices.Contains(listAt(node, "required"), any(key)) {
			f.add(below("."+key), absent)
		}
	}
	f.addSchema(below("[]"), node["items"], root)
	f.addSchema(below(".*"), node["additionalProperties"], root)

	alternatives := slices.Concat(listAt(node, "anyOf"), listAt(node, "oneOf"), listAt(node, "allOf"), []any{node["then"], node["else"]})
	if reference, ok := node["$ref"].(string); ok {
		alternatives = append(alternatives, at(root, strings.Split(reference, "/")[1:]...))
	}
	for _, alternative := range alternatives {
		f.addSchema(s, alternative, root)
	}
}

func declaredTypes(schema object) (types []string) {
	if name, ok := schema["type"].(string); ok {
		return []string{name}
	}
	for _, name := range listAt(schema, "type") {
		types = append(types, fmt.Sprint(name))
	}
	return types
}

// at follows keys through JSON objects, and returns nil if one is missing.
func at(value any, keys ...string) any {
	for _, key := range keys {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}

func listAt(value any, keys ...string) []any {
	list, _ := at(value, keys...).([]any)
	return list
}
