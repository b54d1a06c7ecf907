// Package jsonspan finds where strings are in JSON, so that they can be replaced and nothing else.
package jsonspan

import (
	"bytes"
	"encoding/json"
	"slices"
)

// A Span is the bytes of a string, without its quotes.
type Span struct{ Start, End int }

// Strings finds the strings at the given paths of keys.
func Strings(text []byte, paths ...[]string) (spans []Span, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	var visit func(path []string) error
	visit = func(path []string) error {
		before := int(decoder.InputOffset())
		token, err := decoder.Token()
		if _, isString := token.(string); isString && slices.ContainsFunc(paths, func(p []string) bool { return slices.Equal(p, path) }) {
			spans = append(spans, Span{before + bytes.IndexByte(text[before:], '"') + 1, int(decoder.InputOffset()) - 1})
		}
		if _, opens := token.(json.Delim); !opens {
			return err
		}
		for err == nil && decoder.More() {
			var key json.Token = "[]"
			if token == json.Delim('{') {
				key, err = decoder.Token()
			}
			if name, _ := key.(string); err == nil {
				err = visit(append(path, name))
			}
		}
		if err == nil {
			_, err = decoder.Token()
		}
		return err
	}
	err = visit(nil)
	return spans, err
}
