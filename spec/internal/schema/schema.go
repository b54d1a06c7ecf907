// Package schema holds a YAML tree against schema.cue. CUE decides what is
// valid and supplies the defaults; this package words what CUE refuses.
package schema

import (
	"fmt"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	cueerrors "cuelang.org/go/cue/errors"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// A Validator holds a compiled schema. It only grows and is not for concurrent use, so each project gets one.
type Validator struct {
	syntax      syntax
	definitions cue.Value
	project     *shape
}

var projectPath = cue.MakePath(cue.Def("Project"))

// NewValidator compiles the source of a schema.
func NewValidator(source string) *Validator {
	context := cuecontext.New()
	parsed := parseSchema(source)
	definitions := context.BuildFile(parsed.file)
	return &Validator{parsed, definitions, newShape(context, definitions.LookupPath(projectPath), "")}
}

// Apply validates a file's tree. It returns a copy with the defaults filled in,
// x-* and empty keys dropped, and numbers and booleans in one spelling. Values
// with a mistake are Invalid nodes there, so that later checks can go on.
func (v *Validator) Apply(root *yamltree.Node, report *yamltree.Report) *yamltree.Node {
	w := walker{definitions: v.definitions, report: &yamltree.Report{}, chosen: map[string]*shape{}}
	tree, value, err := v.validate(&w, root)
	if err != nil || len(w.report.Problems) > 0 {
		// CUE's errors hide one another, so ask it about each value in turn.
		w.report, w.thorough = report, true
		tree, value, err = v.validate(&w, root)
	}
	for _, refusal := range cueerrors.Errors(err) {
		path := dataPath(refusal)
		report.Errorf(tree.Locate(path), "%s is not valid here", strings.Join(path, "."))
	}
	fillDefaults(tree, v.project, value)
	return tree
}

func (v *Validator) validate(w *walker, root *yamltree.Node) (*yamltree.Node, cue.Value, error) {
	tree, data := w.conform(root, v.project, place{label: "the file", at: root.Position})
	value := v.projectFor(tree).Unify(v.project.context.Encode(data))
	return tree, value, value.Validate(cue.Concrete(true))
}

// dataPath returns the keys that lead from the top of the file to a CUE error.
func dataPath(err cueerrors.Error) []string {
	var path []string
	for _, step := range err.Path() {
		if unquoted, err := strconv.Unquote(step); err == nil {
			path = append(path, unquoted)
		} else if !strings.HasPrefix(step, "#") {
			path = append(path, step)
		}
	}
	return path
}

// fillDefaults adds to the tree what the unified value has and the file lacks.
func fillDefaults(node *yamltree.Node, s *shape, value cue.Value) {
	for i, item := range node.Items {
		if item.Kind == yamltree.Map {
			fillDefaults(item, s.itemShape(), value.LookupPath(cue.MakePath(cue.Index(i))))
		}
	}
	if node.Kind != yamltree.Map {
		return
	}
	m := s.mapShape()
	for _, key := range m.defaulted {
		if node.Get(key) == nil {
			node.Entries = append(node.Entries, yamltree.Entry{Key: key, KeyAt: node.Position, Value: copyAt(m.defaultOf(key, value), node.Position)})
		}
	}
	for _, entry := range node.Entries {
		if entry.Value.Kind != yamltree.Map && entry.Value.Kind != yamltree.List {
			continue
		}
		child := m.entry
		if child == nil {
			child = m.field(entry.Key)
		}
		if child != nil {
			fillDefaults(entry.Value, child, value.LookupPath(cue.MakePath(cue.Str(entry.Key))))
		}
	}
}

// defaultOf returns the default of a key of the map that has been unified as value. That lacks the keys that CUE was spared.
func (m *mapShape) defaultOf(key string, value cue.Value) *yamltree.Node {
	if m.fixed[key] {
		return m.defaults[key]
	} else if unified := value.LookupPath(cue.MakePath(cue.Str(key))); unified.Exists() {
		return defaultNode(unified)
	}
	return m.defaults[key]
}

// copyAt returns a copy of a default, all of which stands at one position.
func copyAt(node *yamltree.Node, at yamltree.Position) *yamltree.Node {
	copied := &yamltree.Node{Kind: node.Kind, Text: node.Text, Position: at, Defaulted: true}
	for _, item := range node.Items {
		copied.Items = append(copied.Items, copyAt(item, at))
	}
	for _, entry := range node.Entries {
		copied.Entries = append(copied.Entries, yamltree.Entry{Key: entry.Key, KeyAt: at, Value: copyAt(entry.Value, at)})
	}
	return copied
}

func defaultNode(value cue.Value) *yamltree.Node {
	node := &yamltree.Node{Kind: yamltree.Scalar}
	switch value, _ = value.Default(); value.Kind() {
	case cue.StructKind:
		node.Kind = yamltree.Map
		for fields, _ := value.Fields(); fields != nil && fields.Next(); {
			node.Entries = append(node.Entries, yamltree.Entry{Key: fields.Selector().Unquoted(), Value: defaultNode(fields.Value())})
		}
	case cue.ListKind:
		node.Kind = yamltree.List
		for items, _ := value.List(); items.Next(); {
			node.Items = append(node.Items, defaultNode(items.Value()))
		}
	case cue.NullKind:
		node.Kind = yamltree.Null
	case cue.FloatKind:
		node.Text = fmt.Sprint(value)
	case cue.StringKind:
		node.Text, _ = value.String()
	case cue.BoolKind:
		truth, _ := value.Bool()
		node.Text = fmt.Sprint(truth)
	case cue.IntKind:
		number, _ := value.Int64()
		node.Text = fmt.Sprint(number)
	default:
		node.Kind = yamltree.Invalid
	}
	return node
}
