package schema

import (
	"slices"

	"cuelang.org/go/cue"
	"github.com/paddock-run/paddock/spec/internal/suggest"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// A shape is what the schema allows at one place. It is read from CUE when a
// file first gets there, and shared by every value at such a place.
type shape struct {
	context *cue.Context
	value   cue.Value
	kinds   cue.Kind
	// wording is what @expect, or the parent's @each, says.
	wording string
	// chosenBy is the sibling key that selects the real shape, if any.
	chosenBy string

	asMap *mapShape
	item  *shape
	// verdicts remembers which scalars CUE accepts here.
	verdicts map[any]bool
}

// A mapShape is the map alternative of a shape.
type mapShape struct {
	context *cue.Context
	value   cue.Value
	// entry is the shape of every value when the author chooses the keys.
	entry *shape

	keys, required, defaulted []string
	fields                    map[string]*shape
	// defaults are those of a map with no key given. Those that are fixed hold for any.
	defaults map[string]*yamltree.Node
	fixed    map[string]bool
}

func newShape(context *cue.Context, value cue.Value, wording string) *shape {
	return &shape{
		context: context, value: value, kinds: value.IncompleteKind(),
		wording: wording, chosenBy: attribute(value, "chosenBy", 0), verdicts: map[any]bool{},
	}
}

func (s *shape) takes(kinds cue.Kind) bool { return s.kinds&kinds != 0 }

func attribute(value cue.Value, name string, index int) string {
	attr := value.Attribute(name)
	text, _ := attr.String(index) // An absent attribute gives "".
	return text
}

// only picks one alternative of a disjunction, such as the list of a command.
func (s *shape) only(kind cue.Kind, pattern string) cue.Value {
	if s.kinds == kind {
		return s.value
	}
	return s.value.Unify(s.context.CompileString(pattern))
}

func (s *shape) itemShape() *shape {
	if s.item == nil {
		list := s.only(cue.ListKind, "[...]")
		item := list.LookupPath(cue.MakePath(cue.AnyIndex))
		if !item.Exists() {
			// The list has a default, as in *["a"] | [...string], and another alternative has the type.
			_, alternatives := list.Expr()
			for _, alternative := range alternatives {
				if found := alternative.LookupPath(cue.MakePath(cue.AnyIndex)); found.Exists() {
					item = found
				}
			}
		}
		s.item = newShape(s.context, item, attribute(s.value, "each", 0))
	}
	return s.item
}

func (s *shape) mapShape() *mapShape {
	if s.asMap != nil {
		return s.asMap
	}
	m := &mapShape{
		context: s.context, value: s.only(cue.StructKind, "{...}"),
		fields: map[string]*shape{}, defaults: map[string]*yamltree.Node{}, fixed: map[string]bool{},
	}
	s.asMap = m
	for fields, _ := m.value.Fields(cue.Optional(true), cue.Patterns(true)); fields != nil && fields.Next(); {
		selector := fields.Selector()
		if selector.ConstraintType() == cue.PatternConstraint {
			m.entry = newShape(s.context, m.value.LookupPath(cue.MakePath(cue.Str("name").Optional())), attribute(s.value, "each", 0))
			continue
		}
		key := selector.Unquoted()
		m.keys = append(m.keys, key)
		m.fixed[key] = attribute(fields.Value(), fixedDefault, 0) != ""
		if selector.ConstraintType() == cue.RequiredConstraint {
			m.required = append(m.required, key)
		} else if selector.ConstraintType() != cue.OptionalConstraint || m.fixed[key] {
			m.defaulted, m.defaults[key] = append(m.defaulted, key), defaultNode(fields.Value())
		}
	}
	return m
}

// field returns the shape of a fixed key, or nil if there is no such key.
func (m *mapShape) field(key string) *shape {
	if m.fields[key] == nil && slices.Contains(m.keys, key) {
		value := m.value.LookupPath(cue.MakePath(cue.Str(key).Optional()))
		m.fields[key] = newShape(m.context, value, attribute(value, "expect", 0))
	}
	return m.fields[key]
}

// accepts asks CUE about one scalar.
func (s *shape) accepts(scalar any) bool {
	verdict, known := s.verdicts[scalar]
	if !known {
		verdict = s.value.Unify(s.context.Encode(scalar)).Err() == nil
		s.verdicts[scalar] = verdict
	}
	return verdict
}

// choices returns the words of a shape that is nothing but a choice of words.
func (s *shape) choices() []string {
	var words []string
	_, alternatives := s.value.Eval().Expr()
	for _, alternative := range alternatives {
		word, err := alternative.String()
		if err != nil || !s.accepts(word) {
			return nil
		}
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// expectation completes the sentence "it must be …".
func (s *shape) expectation() string {
	switch {
	case s.wording != "":
		return s.wording
	case s.kinds == cue.BoolKind:
		return "true or false"
	case s.kinds == cue.ListKind:
		return "a list"
	case s.kinds == cue.StructKind:
		return "a map"
	case len(s.choices()) > 1:
		return suggest.Or(s.choices())
	}
	return "text"
}
