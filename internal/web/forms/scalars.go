package forms

import (
	"slices"

	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

// A span is a stretch of a text, in bytes.
type span struct{ start, end int }

// A scalar is a value or an alias, where the text has it.
type scalar struct {
	*yamlnode.Node
	// span reaches from after any anchor and tag to the next node, so it takes in comments.
	span
	// path holds the keys above it; a list adds none.
	path []string
	// previous is the text of the item before it in a list.
	previous string
}

func (s scalar) key() string {
	if len(s.path) == 0 {
		return ""
	}
	return s.path[len(s.path)-1]
}

// scalarsOf lists the values of a UTF-8 text in order. It is false if that is not YAML.
func scalarsOf(text []byte) ([]scalar, bool) {
	documents, err := yamlnode.Parse(string(text))
	if err != nil {
		return nil, false
	}
	var scalars []scalar
	// reach ends the last value where the next node starts.
	reach := func(node *yamlnode.Node) {
		if last := len(scalars) - 1; last >= 0 && scalars[last].end == len(text) {
			scalars[last].end = max(node.Start, scalars[last].start)
		}
	}
	var visit func(node *yamlnode.Node, path []string, previous string)
	visit = func(node *yamlnode.Node, path []string, previous string) {
		reach(node)
		switch node.Kind {
		case yamlnode.Scalar, yamlnode.Alias:
			scalars = append(scalars, scalar{node, span{node.Body, len(text)}, path, previous})
		case yamlnode.Map:
			for _, pair := range node.Pairs {
				reach(pair.Key)
				visit(pair.Value, append(slices.Clip(path), pair.Key.Value), "")
			}
		case yamlnode.List:
			previous = ""
			for _, item := range node.Items {
				visit(item, path, previous)
				previous = item.Value
			}
		}
	}
	for _, document := range documents {
		visit(document, nil, "")
	}
	return scalars, true
}
