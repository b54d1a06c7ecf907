package forms

import (
	"reflect"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/file/yamledit"
)

// keepItemComments gives the items that stay in a replaced block list their own lines back,
// with the comments above and beside them. If that would change a value, edited stands.
func keepItemComments(old, edited []byte, path []string) []byte {
	oldLines, lines := strings.SplitAfter(string(old), "\n"), strings.SplitAfter(string(edited), "\n")
	were := itemLines(old, oldLines, path)
	for item, at := range itemLines(edited, lines, path) {
		if last, stays := were[item]; stays {
			first := last
			for first > 0 && startsWith(oldLines[first-1], "#") {
				first--
			}
			ending := lines[at][len(strings.TrimRight(lines[at], "\r\n")):]
			lines[at] = strings.TrimRight(strings.Join(oldLines[first:last+1], ""), "\r\n") + ending
		}
	}
	kept := []byte(strings.Join(lines, ""))
	want, _, _ := yamledit.Get(edited, path[:1])
	if got, _, err := yamledit.Get(kept, path[:1]); err != nil || !reflect.DeepEqual(got, want) {
		return edited
	}
	return kept
}

// itemLines returns the index in lines of each item that has a line of its own.
func itemLines(text []byte, lines, path []string) map[string]int {
	found := map[string]int{}
	scalars, _ := scalarsOf(text)
	for _, item := range scalars {
		if at := item.Line - 1; slices.Equal(item.path, path) && at < len(lines) && startsWith(lines[at], "- ") {
			found[item.Value] = at
		}
	}
	return found
}

func startsWith(line, prefix string) bool { return strings.HasPrefix(strings.TrimSpace(line), prefix) }
