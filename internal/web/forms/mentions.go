package forms

import (
	"bytes"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

// A mention is a place that names an entry: an item of needs, or a reference.
type mention struct {
	// span is the entry's own name, which may be a part of an id.
	span
	// by is the resource, or else the top-level key, that it is written under.
	by string
}

var (
	neededName     = lazy.Regexp(`^["']?([\w/-]+)`)
	referencedName = lazy.Regexp(`(?:^|[^$])\$\{\{\s*([\w/-]+)\.`)
)

// mentionsOf finds those of an entry that exists, in the order of the text.
func mentionsOf(text []byte, target Target) (found []mention) {
	scalars, _ := scalarsOf(text)
	declared := map[string]bool{}
	for _, value := range scalars {
		id, _ := ownerOf(value.path)
		declared[id] = true
	}
	for _, value := range scalars {
		pattern := referencedName
		isNeed := value.key() == "needs" && !slices.Contains(value.path, "env")
		if isNeed {
			pattern = neededName
		}
		if value.Kind != yamlnode.Scalar || !isNeed && !strings.Contains(value.Value, "${{") {
			continue
		}
		by, application := ownerOf(value.path)
		written := text[value.start:value.end]
		for _, match := range pattern().FindAllSubmatchIndex(written, -1) {
			at, id := span{value.start + match[2], value.start + match[3]}, string(written[match[2]:match[3]])
			// A sibling comes first, but nothing needs itself.
			if sibling := application + "/" + id; declared[sibling] && (!isNeed || sibling != by) {
				id = sibling
			}
			if id == target.id() {
				found = append(found, mention{span{at.end - len(target.Name), at.end}, by})
			} else if target.Kind == kindApplication && bytes.HasPrefix(text[at.start:at.end], []byte(target.Name+"/")) {
				found = append(found, mention{span{at.start, at.start + len(target.Name)}, by})
			}
		}
	}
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

// renameMentions lets an entry that others need be renamed at all: each half alone is invalid.
func renameMentions(text []byte, target Target, name string) []byte {
	var renamed []byte
	done := 0
	for _, m := range mentionsOf(text, target) {
		renamed = append(append(renamed, text[done:m.start]...), name...)
		done = m.end
	}
	return append(renamed, text[done:]...)
}

// usersOf lists what else in the file names an entry.
func usersOf(text []byte, target Target) (users []string) {
	for _, m := range mentionsOf(text, target) {
		if !strings.HasPrefix(m.by+"/", target.id()+"/") {
			users = append(users, m.by)
		}
	}
	slices.Sort(users)
	return slices.Compact(users)
}
