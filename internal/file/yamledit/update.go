package yamledit

import (
	"fmt"
	"slices"
	"strings"
)

// maxItemEdits bounds the work on one list, since each item's edit parses the file.
const maxItemEdits = 200

// Update is Set for a value that a person has edited. It keeps the keys, items, quotes and line breaks that did not change.
func Update(text []byte, path []string, value any) ([]byte, error) {
	d, err := parse(text)
	if err != nil {
		return Set(text, path, value)
	}
	old := d.root.find(path)
	if old != nil && says(old, value) {
		return text, nil
	} else if at, err := d.walk(path); old == nil || err != nil || len(at.trail) < len(path) {
		return Set(text, path, value)
	}
	switch value := value.(type) {
	case Map:
		if len(old.pairs) > 0 && len(value) > 0 && !slices.ContainsFunc(old.pairs, (*pair).merges) {
			return updateMap(text, path, old, value)
		}
	case []any:
		if len(old.items) > 0 && len(value) > 0 {
			return updateList(text, path, old, value)
		}
	case string:
		if old.kind == scalar {
			if retyped, err := edit("set", text, path, func(d *document) ([]byte, error) { return d.retype(path, value) }); err == nil {
				return retyped, nil
			}
		}
	}
	return Set(text, path, value)
}

// says reports whether a node reads as value, taking 80 and "80" for the same.
func says(n *node, value any) bool {
	n = n.resolved()
	switch value := value.(type) {
	case nil:
		return n.kind == null
	case []any:
		return n.kind == list && slices.EqualFunc(n.items, value, says)
	case Map:
		return n.kind == mapping && len(n.pairs) == len(value) && !slices.ContainsFunc(value, func(e Entry) bool {
			p := n.own(e.Key)
			return p == nil || !says(p.value, e.Value)
		})
	}
	return n.kind == scalar && n.text == fmt.Sprint(value)
}

func updateMap(text []byte, path []string, old *node, value Map) (_ []byte, err error) {
	for _, entry := range value {
		if text, err = Update(text, append(slices.Clip(path), entry.Key), entry.Value); err != nil {
			return nil, err
		}
	}
	for _, p := range old.pairs {
		if key := p.key.resolved().text; !slices.ContainsFunc(value, func(e Entry) bool { return e.Key == key }) {
			if text, err = Delete(text, append(slices.Clip(path), key)); err != nil {
				return nil, err
			}
		}
	}
	return text, nil
}

// retype changes only the characters of a scalar that differ, and fails where its style cannot hold the new ones.
func (d *document) retype(path []string, value string) ([]byte, error) {
	at, _ := d.walk(path)
	if err := d.checkAnchors(at, true); err != nil {
		return nil, err
	}
	old := at.node(d)
	change := d.retyped(old, value)
	typed, err := build(value, 0)
	if err != nil {
		return nil, err
	}
	*old = *typed
	return d.commit([]splice{change})
}

func (d *document) retyped(old *node, value string) splice {
	was, same, sameEnd := old.text, 0, 0
	for same < min(len(was), len(value)) && was[same] == value[same] {
		same++
	}
	for sameEnd < min(len(was), len(value))-same && was[len(was)-1-sameEnd] == value[len(value)-1-sameEnd] {
		sameEnd++
	}
	typed, first := value[same:len(value)-sameEnd], old.body
	switch d.at(first) {
	case '|', '>':
		first = d.skipBlanks(d.nextLine(first))
		typed = strings.ReplaceAll(typed, "\n", "\n"+d.text[d.lineStart(first):first])
	case '\'':
		first, typed = first+1, strings.ReplaceAll(typed, "'", "''")
	case '"':
		first, typed = first+1, strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(typed)
	}
	start := d.past(old, first, was[:same])
	return splice{start, d.past(old, start, was[same:len(was)-sameEnd]), typed}
}

// past returns where a part of a scalar's value ends, which is written from offset on with escapes, folds and indentation.
func (d *document) past(n *node, offset int, part string) int {
	for _, c := range []byte(part) {
		switch quote := d.at(n.body); {
		case offset >= n.end:
			return n.end
		case offset == d.lineEnd(offset):
			offset = d.nextLine(offset)
			first := d.skipBlanks(d.nextLine(n.body))
			offset = min(d.skipBlanks(offset), offset+d.indentOf(first))
		case quote == '\'' && c == '\'', quote == '"' && d.at(offset) == '\\':
			offset += 2
		default:
			offset++
		}
	}
	return min(offset, n.end)
}
