package importer

import (
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

// A field is a value of a YAML source. The zero field is an absent one.
type field struct {
	key  string
	line int
	node *yamlnode.Node
}

func (f field) is(kind yamlnode.Kind) bool { return f.node != nil && f.node.Kind == kind }

// A mapping remembers which keys were read, so that the rest can be reported.
type mapping struct {
	fields []field
	index  map[string]int
	read   map[string]bool
}

func (m *mapping) take(key string) field {
	i, found := m.index[key]
	if !found {
		return field{}
	}
	m.read[key] = true
	return m.fields[i]
}

// A yamlReader follows aliases and merge keys within a budget, as they can multiply without end.
type yamlReader struct {
	*draft
	spent int
}

const (
	yamlBudget   = 1_000_000
	bytesPerNode = 16
	maxDepth     = 64
)

func (r *yamlReader) exhausted() bool { return r.spent > yamlBudget }

func (r *yamlReader) tooLarge() error {
	return fmt.Errorf("%s is too large once its aliases, replicas and templates are expanded", r.source)
}

func (r *yamlReader) field(key string, line int, node *yamlnode.Node) field {
	node = node.Resolved()
	r.spent += 1 + (len(key)+len(node.Value))/bytesPerNode
	if r.exhausted() || node.Tag == yamlnode.NullTag {
		node = nil
	}
	return field{key: key, line: line, node: node}
}

func (r *yamlReader) mapping(f field) *mapping {
	m := &mapping{index: map[string]int{}, read: map[string]bool{}}
	if r.expect(f, yamlnode.Map, "a map") {
		r.gather(m, f.node, 0)
	}
	return m
}

// gather adds a node's own keys, and then those that it merges and lacks.
func (r *yamlReader) gather(m *mapping, node *yamlnode.Node, depth int) {
	if depth > maxDepth {
		r.spent += yamlBudget
	}
	var merged []field
	for _, pair := range node.Pairs {
		if r.exhausted() {
			break
		}
		key, name := pair.Key, pair.Key.Resolved().Value
		f := r.field(name, key.Line, pair.Value)
		switch earlier, repeated := m.index[name]; {
		case key.Tag == yamlnode.MergeTag && f.is(yamlnode.List):
			merged = append(merged, r.items(f)...)
		case key.Tag == yamlnode.MergeTag:
			merged = append(merged, f)
		case !repeated:
			m.index[name], m.fields = len(m.fields), append(m.fields, f)
		case depth == 0:
			r.notef(m.fields[earlier].line, "%q is left out: line %d gives it again", name, f.line)
			m.fields[earlier] = f
		}
	}
	for _, f := range merged {
		if r.expect(f, yamlnode.Map, "a map") {
			r.gather(m, f.node, depth+1)
		}
	}
}

func (r *yamlReader) items(f field) []field {
	if !r.expect(f, yamlnode.List, "a list") {
		return nil
	}
	var items []field
	for i := 0; i < len(f.node.Items) && !r.exhausted(); i++ {
		items = append(items, r.field(f.key, f.node.Items[i].Line, f.node.Items[i]))
	}
	return items
}

// text is a scalar as typed, so 1.10 and 0755 keep their digits.
func (r *yamlReader) text(f field) string {
	if !r.expect(f, yamlnode.Scalar, "a single value") {
		return ""
	}
	return f.node.Value
}

func (r *yamlReader) expect(f field, kind yamlnode.Kind, wording string) bool {
	if f.node != nil && f.node.Kind != kind {
		r.notef(f.line, "%q is left out: it should be %s", f.key, wording)
	}
	return f.is(kind)
}

// reportRest lists every key that nothing has read.
func (r *yamlReader) reportRest(m *mapping) {
	for _, f := range m.fields {
		if !m.read[f.key] && f.node != nil && !strings.HasPrefix(f.key, "x-") {
			r.notef(f.line, "%q is left out: %s", f.key, whyLeftOut(f.key))
		}
	}
}
