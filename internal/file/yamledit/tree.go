package yamledit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
	alias
)

// A node is a value as it is written: an alias is not expanded.
type node struct {
	kind      kind
	text, tag string // of a scalar; text is also an alias's name
	items     []*node
	pairs     []*pair
	target    *node // of an alias
	flow      bool  // written in [] or {}

	// The offsets are of the anchor or tag, of what follows those, and of the end.
	line, start, body, end int

	anchor  string
	lastUse int // the offset of the last alias of this node, or 0
	size    int // in nodes, with aliases expanded
}

type pair struct {
	key, value *node
	afterColon int // the end of the key if it has no colon, as in {a}
}

func (p *pair) merges() bool { return p.key.tag == yamlnode.MergeTag }

func (n *node) resolved() *node {
	if n.kind == alias {
		return n.target
	}
	return n
}

// own returns the entry that is written in n itself.
func (n *node) own(key string) *pair {
	for _, p := range n.pairs {
		if !p.merges() && p.key.resolved().text == key {
			return p
		}
	}
	return nil
}

// sources returns the maps that a << entry brings in, the winning one first.
func (p *pair) sources() []*node {
	if !p.merges() {
		return nil
	}
	if value := p.value.resolved(); value.kind == list {
		return value.items
	}
	return []*node{p.value}
}

// merged returns the entry for key that a << entry of n brings in, and that << entry.
func (n *node) merged(key string) (found, through *pair) {
	for _, p := range n.pairs {
		for _, source := range p.sources() {
			if found := source.lookup(key); found != nil {
				return found, p
			}
		}
	}
	return nil, nil
}

func (n *node) lookup(key string) *pair {
	p := n.resolved().own(key)
	if p == nil {
		p, _ = n.resolved().merged(key)
	}
	return p
}

func (n *node) find(path []string) *node {
	for _, key := range path {
		p := n.lookup(key)
		if p == nil {
			return nil
		}
		n = p.value
	}
	return n
}

func (n *node) value() any {
	switch n = n.resolved(); n.kind {
	case scalar:
		return n.text
	case list:
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = item.value()
		}
		return items
	case mapping:
		return n.appendEntries(Map{}, map[string]bool{})
	}
	return nil
}

// appendEntries adds the entries of n that are not seen yet: its own, then the merged ones.
func (n *node) appendEntries(entries Map, seen map[string]bool) Map {
	for _, p := range n.pairs {
		if key := p.key.resolved().text; !p.merges() && !seen[key] {
			seen[key] = true
			entries = append(entries, Entry{key, p.value.value()})
		}
	}
	for _, p := range n.pairs {
		for _, source := range p.sources() {
			entries = source.resolved().appendEntries(entries, seen)
		}
	}
	return entries
}

// same reports whether two nodes say the same. Aliases are compared by name,
// which is enough because no edit touches an anchor that is in use.
func same(a, b *node) bool {
	if a.kind == null || b.kind == null {
		return a.kind == b.kind
	}
	return a.kind == b.kind && a.text == b.text && a.tag == b.tag &&
		slices.EqualFunc(a.items, b.items, same) &&
		slices.EqualFunc(a.pairs, b.pairs, func(p, q *pair) bool { return same(p.key, q.key) && same(p.value, q.value) })
}

// build turns a caller's value, with depth lists and maps around it, into a node.
func build(value any, depth int) (*node, error) {
	if depth > maxDepth {
		return nil, errors.New("the value is nested more than 64 levels deep, which is the limit")
	}
	switch value := value.(type) {
	case nil:
		return &node{}, nil
	case string:
		return &node{kind: scalar, text: value, tag: yamlnode.StringTag}, checkText(value)
	case int:
		return &node{kind: scalar, text: strconv.Itoa(value), tag: yamlnode.IntTag}, nil
	case bool:
		return &node{kind: scalar, text: strconv.FormatBool(value), tag: yamlnode.BoolTag}, nil
	case []any:
		n := &node{kind: list}
		for _, item := range value {
			built, err := build(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.items = append(n.items, built)
		}
		return n, nil
	case Map:
		return buildMap(value, depth)
	}
	return nil, fmt.Errorf("a %T cannot be written; give a string, int, bool, nil, []any or Map", value)
}

func buildMap(entries Map, depth int) (*node, error) {
	n, seen := &node{kind: mapping}, map[string]bool{}
	for _, entry := range entries {
		if seen[entry.Key] {
			return nil, fmt.Errorf("%q is given twice; keep one", entry.Key)
		}
		seen[entry.Key] = true
		key, err := build(entry.Key, depth)
		if err != nil {
			return nil, err
		}
		value, err := build(entry.Value, depth+1)
		if err != nil {
			return nil, err
		}
		n.pairs = append(n.pairs, &pair{key: key, value: value})
	}
	return n, nil
}

func checkText(text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return errors.New("the text holds a NUL character or bytes that are not UTF-8; remove them")
	}
	return nil
}
