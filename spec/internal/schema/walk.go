package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// A walker goes through a tree and the schema together. YAML cannot tell the
// text 3000 from the number; the schema can, so it guides the conversion.
type walker struct {
	definitions cue.Value
	report      *yamltree.Report
	// thorough makes it ask CUE about every key and scalar, to name the bad ones.
	thorough bool
	// chosen holds the shapes that @chosenBy has selected.
	chosen map[string]*shape
}

// A place is how messages name a value, and where its key is.
type place struct {
	label string
	at    yamltree.Position
}

// omitted is the data of a value that is kept from CUE for being wrong.
type omitted struct{}

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// conform returns a clean copy of node, and the same as data for CUE.
func (w *walker) conform(node *yamltree.Node, s *shape, p place) (*yamltree.Node, any) {
	switch {
	case node.Kind == yamltree.Invalid:
		return node, omitted{}
	case node.Kind == yamltree.Null && s.takes(cue.NullKind):
		return node, nil
	case node.Kind == yamltree.Map && s.takes(cue.StructKind), node.Kind == yamltree.Null && s.kinds == cue.StructKind:
		return w.conformMap(node, s, p)
	case node.Kind == yamltree.List && s.takes(cue.ListKind):
		return w.conformList(node, s, p)
	case node.Kind == yamltree.Scalar && s.takes(cue.StringKind|cue.NumberKind|cue.BoolKind):
		if text, data := convertScalar(node.Text, s); !w.thorough || s.accepts(data) {
			return &yamltree.Node{Kind: yamltree.Scalar, Position: node.Position, Text: text}, data
		}
	}
	return w.refuse(node, s, p)
}

func (w *walker) refuse(node *yamltree.Node, s *shape, p place) (*yamltree.Node, any) {
	if !w.report.Full() {
		at := node.Position
		if node.Kind != yamltree.Scalar {
			at = p.at
		}
		w.report.Errorf(at, "%s", wrongValue(node, s, p.label))
	}
	return &yamltree.Node{Position: node.Position}, omitted{}
}

// convertScalar gives text the type that the schema asks for. Where any scalar
// will do it stays text, as typed.
func convertScalar(text string, s *shape) (string, any) {
	if truth, ok := booleans[strings.ToLower(text)]; ok && s.kinds == cue.BoolKind {
		return strconv.FormatBool(truth), truth
	}
	if s.takes(cue.IntKind) && !s.takes(cue.FloatKind) {
		if number, err := strconv.Atoi(text); err == nil {
			return strconv.Itoa(number), number
		}
	}
	if s.takes(cue.FloatKind) && !s.takes(cue.StringKind) {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return text, number
		}
	}
	return text, text
}

func (w *walker) conformList(node *yamltree.Node, s *shape, p place) (*yamltree.Node, any) {
	if len(node.Items) == 0 && w.thorough && s.value.Unify(s.context.NewList()).Err() != nil {
		return w.refuse(node, s, p)
	}
	list, data := &yamltree.Node{Kind: yamltree.List, Position: node.Position}, []any{}
	for _, item := range node.Items {
		if item.Kind == yamltree.Null && item.Text != "" {
			// In [ls, ~] or [echo, null] the author means the word.
			item = &yamltree.Node{Kind: yamltree.Scalar, Position: item.Position, Text: item.Text}
		}
		clean, itemData := w.conform(item, s.itemShape(), place{label: "an entry of " + p.label, at: item.Position})
		list.Items = append(list.Items, clean)
		if itemData != (omitted{}) {
			data = append(data, itemData)
		}
	}
	if len(data) == 0 && len(node.Items) > 0 {
		return list, omitted{}
	}
	return list, data
}

func (w *walker) conformMap(node *yamltree.Node, s *shape, p place) (*yamltree.Node, any) {
	m := s.mapShape()
	clean, data := &yamltree.Node{Kind: yamltree.Map, Position: node.Position}, map[string]any{}
	for _, entry := range node.Entries {
		child, valid, typed := m.entry, true, entry.Key
		if child != nil {
			valid = w.checkName(entry, s)
		} else if entry.Key, child = w.fixedKey(entry, node, m, p); child == nil {
			continue
		}
		var childData any
		entry.Value, childData = w.conform(entry.Value, child, place{label: strconv.Quote(entry.Key), at: entry.KeyAt})
		if entry.Key != typed {
			entry.Value = doubted(entry.Value)
		}
		clean.Entries = append(clean.Entries, entry)
		if valid && childData != (omitted{}) {
			data[entry.Key] = childData
		}
	}
	for _, key := range m.required {
		if clean.Get(key) == nil {
			w.report.Errorf(p.at, "%s lacks the key %q", p.label, key)
		}
		if _, given := data[key]; !given {
			return &yamltree.Node{Position: node.Position}, omitted{}
		}
	}
	return clean, data
}

// doubted hides the scalars of a key that was only guessed, so that no clash is reported
// with what the author may not have meant. Names stay, since other entries refer to them.
func doubted(clean *yamltree.Node) *yamltree.Node {
	if clean.Kind == yamltree.Scalar {
		return &yamltree.Node{Position: clean.Position}
	}
	for i, entry := range clean.Entries {
		if entry.Value.Kind == yamltree.Scalar {
			clean.Entries[i].Value = doubted(entry.Value)
		}
	}
	return clean
}

// checkName checks a key that the author chose, such as a process's name.
func (w *walker) checkName(entry yamltree.Entry, s *shape) bool {
	if !w.thorough || s.mapShape().value.Allows(cue.Str(entry.Key)) {
		return true
	}
	rule := cmp.Or(attribute(s.value, "keys", 0), "letters, digits, _ and -, and starts with a letter or digit")
	name, _, assigns := strings.Cut(entry.Key, "=")
	if assigns {
		w.report.Errorf(entry.KeyAt, `a key ends with a colon, not with =; write "%s: value"`, name)
	} else {
		w.report.Errorf(entry.KeyAt, "%q is not a valid name; a name here has %s", entry.Key, rule)
	}
	return false
}

// fixedKey returns the key that an entry stands for and its shape, or no shape
// for one to skip. A misspelt key is read as the right one, so that its value is
// checked too and its absence causes no further errors.
func (w *walker) fixedKey(entry yamltree.Entry, parent *yamltree.Node, m *mapShape, p place) (string, *shape) {
	key := entry.Key
	if strings.HasPrefix(key, "x-") {
		return key, nil
	}
	if !slices.Contains(m.keys, key) {
		meant, hint := guessKey(key, m.keys)
		w.report.Errorf(entry.KeyAt, "unknown key %q in %s%s", key, p.label, hint)
		if meant == "" || parent.Get(meant) != nil {
			return key, nil
		}
		key = meant
	}
	if entry.Value.Kind == yamltree.Null {
		if entry.Value.Text == "~" && (key == "repo" || key == "workspace") {
			w.report.Warnf(entry.Value.Position, `a bare ~ is null in YAML; write "~" for the home folder`)
		}
		return key, nil
	}
	return key, w.choose(m.field(key), parent, m.keys)
}

// choose follows @chosenBy. When the sibling is missing or wrong, which is
// reported elsewhere, the value is passed over.
func (w *walker) choose(s *shape, parent *yamltree.Node, keys []string) *shape {
	if s.chosenBy == "" {
		return s
	}
	choice := parent.Get(s.chosenBy).String()
	if w.chosen[choice] == nil {
		value := w.definitions.LookupPath(cue.MakePath(cue.Def(attribute(s.value, "chosenBy", 1)), cue.Str(choice)))
		isMisspelt := func(sibling yamltree.Entry) bool {
			meant, _ := guessKey(sibling.Key, keys)
			return meant == s.chosenBy
		}
		if parent.Get(s.chosenBy) == nil && !slices.ContainsFunc(parent.Entries, isMisspelt) {
			w.report.Errorf(parent.Position, "this entry has options but no %q to take them", s.chosenBy)
		}
		if !value.Exists() {
			return nil
		}
		w.chosen[choice] = newShape(s.context, value, "")
	}
	return w.chosen[choice]
}
