// Package yamledit changes one entry of a YAML file and leaves every other byte alone.
//
// An edit splices text at the positions that the parser reports. The result is
// then parsed, and refused unless it is the old document with that one change.
package yamledit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

// A Map is a mapping whose keys keep their order. Values are string, int, bool, nil, []any or Map.
type Map []Entry

// An Entry is a key of a Map and its value.
type Entry struct {
	Key   string
	Value any
}

const byHand = "edit the file by hand"

var errNoPath = errors.New("the path is empty; name the key to edit")

// Get returns what is written at path, with aliases and merge keys followed.
// Every scalar is its text as a string, so 1.10 stays "1.10", and null is nil.
func Get(text []byte, path []string) (value any, found bool, err error) {
	d, err := parse(text)
	if err != nil {
		return nil, false, err
	}
	if n := d.root.find(path); n != nil {
		return n.value(), true, nil
	}
	return nil, false, nil
}

// Set writes value at path and makes missing parents. A new key goes last in its map.
// A list or map is replaced whole, with the comments in it, which Update keeps.
func Set(text []byte, path []string, value any) ([]byte, error) {
	return edit("set", text, path, func(d *document) ([]byte, error) {
		at, err := d.walk(path)
		if err != nil {
			return nil, err
		}
		added, err := build(nest(path[len(at.trail):], value), len(at.trail))
		if err != nil {
			return nil, err
		}
		old := at.node(d)
		if len(at.trail) == len(path) && same(old, added) {
			return text, nil
		}
		replaces := len(at.trail) == len(path) || old.kind == null
		if err := d.checkAnchors(at, replaces); err != nil {
			return nil, err
		}
		// A | block would swallow a comment that is indented below it, which quotes do not.
		var attempts [][]splice
		for _, literals := range []bool{true, false} {
			attempts = append(attempts, d.set(at, added, replaces, d.styleAt(at, literals)))
		}
		if replaces {
			*old = *added
		} else {
			old.pairs = append(old.pairs, added.pairs...)
		}
		return d.commit(attempts...)
	})
}

// Delete removes the entry at path and, if that is a map, the comment lines directly above it.
// An absent entry is no error. A map that loses its last entry becomes {}.
func Delete(text []byte, path []string) ([]byte, error) {
	return edit("delete", text, path, func(d *document) ([]byte, error) {
		if d.root.find(path) == nil {
			return text, nil
		}
		at, err := d.walkToOwn(path)
		if err != nil {
			return nil, err
		}
		if err := d.checkAnchors(at, true); err != nil {
			return nil, err
		}
		parent := at.parent().node(d)
		i := slices.Index(parent.pairs, at.last())
		attempts := d.remove(at.parent(), i)
		parent.pairs = slices.Delete(parent.pairs, i, i+1)
		return d.commit(attempts...)
	})
}

// Rename gives the key at path a name that its map does not have yet.
func Rename(text []byte, path []string, name string) ([]byte, error) {
	return edit("rename", text, path, func(d *document) ([]byte, error) {
		if d.root.find(path) == nil {
			return nil, errors.New("the file has no such key")
		}
		if name == path[len(path)-1] {
			return text, nil
		}
		at, err := d.walkToOwn(path)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(checkText(name), d.checkAnchors(at.parent(), false)); err != nil {
			return nil, err
		}
		parent, key := at.parent().node(d), at.last().key
		if taken := parent.lookup(name); taken != nil {
			return nil, fmt.Errorf("%q is already on line %d; choose another name", name, taken.key.line)
		}
		change := splice{key.body, key.end, inlineText(name, parent.flow, d.text[key.body])}
		if key.lastUse > 0 {
			return nil, d.anchorInUse(key)
		}
		key.text, key.tag = name, yamlnode.StringTag
		return d.commit([]splice{change})
	})
}

func edit(verb string, text []byte, path []string, change func(*document) ([]byte, error)) ([]byte, error) {
	if len(path) == 0 {
		return nil, errNoPath
	}
	d, err := parse(text)
	if err == nil {
		text, err = change(d)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot %s %s: %w", verb, strings.Join(path, "."), err)
	}
	return text, nil
}

// nest wraps value in a map for each key of path.
func nest(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		value = Map{{key, value}}
	}
	return value
}

// A splice puts text in the place of the bytes from start to end. Its lines end in \n.
type splice struct {
	start, end int
	text       string
}

// commit returns the result of the first attempt that reads as d.root, which
// the caller has changed to what the file should mean.
func (d *document) commit(attempts ...[]splice) ([]byte, error) {
	for _, splices := range attempts {
		text := d.apply(splices)
		if len(text) > maxBytes {
			return nil, errors.New("the file would be larger than 4 MiB, which is the limit")
		}
		if result, err := parse(text); err == nil && same(d.root, result.root) {
			return text, nil
		}
	}
	return nil, fmt.Errorf("the layout around line %d cannot be changed safely; %s", d.lineOf(attempts[0][0].start), byHand)
}

// apply makes splices, which are in the order of the text.
func (d *document) apply(splices []splice) []byte {
	var out strings.Builder
	out.WriteString(d.mark)
	done := 0
	for _, s := range splices {
		out.WriteString(d.text[done:max(done, s.start)])
		out.WriteString(strings.ReplaceAll(s.text, "\n", d.newline))
		done = max(done, s.end)
	}
	out.WriteString(d.text[done:])
	// A blank last line is nothing but its newline, so that one stays.
	if cut := strings.TrimSuffix(strings.TrimSuffix(out.String(), "\n"), "\r"); d.unterminated && !strings.HasSuffix(cut, "\n") {
		return []byte(cut)
	}
	return []byte(out.String())
}
