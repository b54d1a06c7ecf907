package forms

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

// A mention is a place that names an entry: an item of needs, or a reference.
type mention struct {
	// span is the name as it is written.
	span
	// by is the resource, or else the top-level key, that it counts for, and of is the id that it stands for there.
	by, of string
}

var (
	neededName     = lazy.Regexp(`^["']?([\w/-]+)`)
	referencedName = lazy.Regexp(`(?:^|[^$])\$\{\{\s*([\w/-]+)\.`)
)

// eachValue visits every value with the keys above it. What an anchor holds is visited wherever it is used.
// The text must have passed file.check, which refuses aliases that loop or explode.
func eachValue(text []byte, visit func(node *yamlnode.Node, path []string)) {
	var walk func(node *yamlnode.Node, path []string)
	walk = func(node *yamlnode.Node, path []string) {
		node = node.Resolved()
		visit(node, path)
		for _, item := range node.Items {
			walk(item, path)
		}
		for _, pair := range node.Pairs {
			if pair.Key.Tag == yamlnode.MergeTag {
				walk(pair.Value, path)
			} else if len(path) > 0 || !strings.HasPrefix(pair.Key.Value, "x-") {
				walk(pair.Value, append(slices.Clip(path), pair.Key.Value))
			}
		}
	}
	documents, _ := yamlnode.Parse(string(text))
	for _, document := range documents {
		walk(document, nil)
	}
}

func holdsNames(path []string) bool {
	return len(path) > 0 && !slices.Contains(path, "env") &&
		(path[len(path)-1] == "needs" || path[0] == "profiles" || slices.Equal(path, []string{"worktrees", "share"}))
}

func mentionsIn(text []byte) (found []mention) {
	declared := map[string]bool{}
	eachValue(text, func(_ *yamlnode.Node, path []string) {
		id, _ := ownerOf(path)
		declared[id] = true
	})
	eachValue(text, func(value *yamlnode.Node, path []string) {
		pattern, isNeed := referencedName, holdsNames(path)
		if isNeed {
			pattern = neededName
		}
		if value.Kind != yamlnode.Scalar || !isNeed && !strings.Contains(value.Value, "${{") {
			return
		}
		by, application := ownerOf(path)
		written := text[value.Body:value.End]
		for _, match := range pattern().FindAllSubmatchIndex(written, -1) {
			id := string(written[match[2]:match[3]])
			// A sibling comes first, but nothing needs itself.
			if sibling := application + "/" + id; declared[sibling] && (!isNeed || sibling != by) {
				id = sibling
			}
			found = append(found, mention{span{value.Body + match[2], value.Body + match[3]}, by, id})
		}
	})
	return found
}

func ownerOf(path []string) (id, application string) {
	switch {
	case len(path) >= 4 && path[0] == "applications" && path[2] == "processes":
		return path[1] + "/" + path[3], path[1]
	case len(path) >= 2 && path[0] == "applications":
		return path[1], path[1]
	case len(path) >= 2 && slices.Contains(resourceSections, path[0]):
		return path[1], ""
	case len(path) >= 1:
		return path[0], ""
	}
	return "", ""
}

// isWithin reports whether an id is the target's, or that of one of its processes.
func (t Target) isWithin(id string) bool { return strings.HasPrefix(id+"/", t.id()+"/") }

// renameMentions lets an entry that others need be renamed at all: each half alone is invalid.
func renameMentions(text []byte, target Target, name string) []byte {
	var names []span
	for _, m := range mentionsIn(text) {
		if m.of == target.id() {
			names = append(names, span{m.end - len(target.Name), m.end})
		} else if target.isWithin(m.of) && target.isWithin(string(text[m.start:m.end])) {
			names = append(names, span{m.start, m.start + len(target.Name)})
		}
	}
	slices.SortFunc(names, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var renamed []byte
	done := 0
	for _, at := range slices.Compact(names) {
		renamed, done = append(append(renamed, text[done:at.start]...), name...), at.end
	}
	return append(renamed, text[done:]...)
}

// checkMentions refuses a new name that would make a mention stand for something else.
func checkMentions(before, after []byte, was, named Target) error {
	now := mentionsIn(after)
	if was.Name == "" {
		now = slices.DeleteFunc(now, func(m mention) bool { return named.isWithin(m.by) })
	}
	for i, m := range mentionsIn(before) {
		want := m.of
		if was.Name != "" && was.isWithin(want) {
			want = named.id() + strings.TrimPrefix(want, was.id())
		}
		if i < len(now) && now[i].of != want {
			return fmt.Errorf("with that name, %s would use %s in place of %s; choose another name", m.by, now[i].of, m.of)
		}
	}
	return nil
}

// usersOf lists what else in the file names an entry.
func usersOf(text []byte, target Target) (users []string) {
	for _, m := range mentionsIn(text) {
		if target.isWithin(m.of) && !target.isWithin(m.by) {
			users = append(users, m.by)
		}
	}
	slices.Sort(users)
	return slices.Compact(users)
}
