package schema

import (
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// An Outline tells which keys and types the format has at one place. The zero
// Outline is a place that takes anything.
type Outline struct{ shape *shape }

// NewOutline returns the outline of a whole file, given the source of its schema.
func NewOutline(source string) Outline {
	context := cuecontext.New()
	return Outline{newShape(context, context.CompileString(source).LookupPath(projectPath), "")}
}

// Key returns the outline under a key, and whether the format allows that key.
func (o Outline) Key(key string) (Outline, bool) {
	if o.shape == nil || o.shape.chosenBy != "" || !o.shape.takes(cue.StructKind) {
		return Outline{}, true
	}
	m := o.shape.mapShape()
	if m.entry != nil {
		return Outline{m.entry}, true
	}
	return Outline{m.field(key)}, m.field(key) != nil
}

// Keys returns the fixed keys of a place at which Key has refused one.
func (o Outline) Keys() []string { return slices.Clone(o.shape.mapShape().keys) }

// Item returns the outline of a list's entries.
func (o Outline) Item() Outline {
	if o.shape == nil || !o.shape.takes(cue.ListKind) {
		return Outline{}
	}
	return Outline{o.shape.itemShape()}
}

// Data returns a tree that Apply accepted as typed values. Defaults are
// included, except that of the key onlyIfWritten.
func (o Outline) Data(node *yamltree.Node, onlyIfWritten string) any {
	switch node.Kind {
	case yamltree.Map:
		data := map[string]any{}
		for _, entry := range node.Entries {
			if child, _ := o.Key(entry.Key); entry.Value.Written() || entry.Key != onlyIfWritten {
				data[entry.Key] = child.Data(entry.Value, onlyIfWritten)
			}
		}
		return data
	case yamltree.List:
		data := []any{}
		for _, item := range node.Items {
			data = append(data, o.Item().Data(item, onlyIfWritten))
		}
		return data
	case yamltree.Scalar:
		if o.shape == nil {
			return node.Text
		}
		_, data := convertScalar(node.Text, o.shape)
		return data
	}
	return nil
}
