package yamledit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// updateList adds, replaces and removes single items, so that the others keep their lines.
func updateList(text []byte, path []string, old *node, value []any) (_ []byte, err error) {
	have, edits := old.items, 0
	for i := 0; i < len(value) || len(have) > 0; {
		stays := len(have) > 0 && slices.ContainsFunc(value[i:], func(item any) bool { return says(have[0], item) })
		isThere := i < len(value) && slices.ContainsFunc(have, func(item *node) bool { return says(item, value[i]) })
		var change itemEdit
		switch {
		case stays && says(have[0], value[i]):
			have, i = have[1:], i+1
			continue
		case stays || len(have) == 0:
			change, i = itemEdit{index: i, adds: true, value: value[i]}, i+1
		case isThere || i == len(value):
			change, have = itemEdit{index: i, removes: true}, have[1:]
		default:
			change, have, i = itemEdit{index: i, adds: true, removes: true, value: value[i]}, have[1:], i+1
		}
		if edits++; edits > maxItemEdits {
			return nil, fmt.Errorf("more than %d items of one list would change; %s", maxItemEdits, byHand)
		}
		if text, err = edit("set", text, path, func(d *document) ([]byte, error) { return d.editItem(path, change) }); err != nil {
			return nil, err
		}
	}
	return text, nil
}

// An itemEdit takes an item out of a list, puts one in at its index, or both.
type itemEdit struct {
	index         int
	adds, removes bool
	value         any
}

func (d *document) editItem(path []string, change itemEdit) ([]byte, error) {
	at, _ := d.walk(path)
	added, err := build(change.value, len(path)+1)
	if err := errors.Join(err, d.checkAnchors(at, change.removes)); err != nil {
		return nil, err
	}
	parent, i := at.node(d), change.index
	var attempts [][]splice
	switch {
	case !change.removes:
		attempts, parent.items = [][]splice{d.insertItem(parent, i, added)}, slices.Insert(parent.items, i, added)
	case !change.adds:
		attempts, parent.items = [][]splice{d.removeItem(parent, i)}, slices.Delete(parent.items, i, i+1)
	default:
		old := parent.items[i]
		if old.kind == scalar && added.kind == scalar {
			attempts = [][]splice{{d.retyped(old, added.text)}}
		}
		attempts, parent.items[i] = append(attempts, []splice{{old.start, old.end, inline(added, parent.flow, d.at(old.body))}}), added
	}
	return d.commit(attempts...)
}

// asEntries lets what lays out the entries between braces serve for the items between brackets.
func asEntries(parent *node) *node {
	entries := *parent
	for _, item := range parent.items {
		entries.pairs = append(entries.pairs, &pair{key: item, value: item})
	}
	return &entries
}

func (d *document) dashOf(item *node) int {
	return len(strings.TrimRight(d.text[:item.start], " \t\r\n")) - 1
}

func (d *document) insertItem(parent *node, i int, added *node) []splice {
	text := inline(added, parent.flow, 0)
	if !parent.flow {
		line := strings.Repeat(" ", d.indentOf(parent.body)) + "- " + text + "\n"
		at := d.commentsAbove(parent.body, 0)
		if i > 0 {
			at = d.pastComments(parent.items[i-1].end, d.indentOf(parent.body))
		}
		return []splice{{at, at, line}}
	}
	if i == len(parent.items) {
		return d.addToFlow(asEntries(parent), text)
	}
	next := parent.items[i].start
	if d.startsLine(next) {
		at := d.commentsAbove(next, 0)
		return []splice{{at, at, d.text[d.lineStart(next):next] + text + ",\n"}}
	}
	return []splice{{next, next, text + ", "}}
}

func (d *document) removeItem(parent *node, i int) []splice {
	if parent.flow {
		return d.removeFromFlow(asEntries(parent), i, len(d.text))
	}
	return []splice{{d.lineStart(d.dashOf(parent.items[i])), d.nextLine(parent.items[i].end), ""}}
}
