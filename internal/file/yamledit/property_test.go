package yamledit

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// These are defaults: the command line is parsed afterwards.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// asRead returns value as Get gives it.
func asRead(value any) any {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		items := []any{}
		for _, item := range value {
			items = append(items, asRead(item))
		}
		return items
	case Map:
		entries := Map{}
		for _, entry := range value {
			entries = append(entries, Entry{entry.Key, asRead(entry.Value)})
		}
		return entries
	}
	return fmt.Sprint(value)
}

// changed returns a copy of in, where the entry at path is what with makes of it.
func changed(in any, path []string, with func(Entry) Map) Map {
	entries, _ := in.(Map)
	entries = slices.Clone(entries)
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.Key == path[0] })
	if i < 0 {
		i, entries = len(entries), append(entries, Entry{Key: path[0]})
	}
	if len(path) == 1 {
		return slices.Replace(entries, i, i+1, with(entries[i])...)
	}
	entries[i].Value = changed(entries[i].Value, path[1:], with)
	return entries
}

func TestRandomEdits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := author{T: t, owners: map[string][]string{}}
		text, meaning := a.file()
		path := rapid.SampledFrom(a.paths).Draw(t, "path")
		var (
			got  []byte
			err  error
			want Map
			gone []string // comments of this entry may go
		)
		switch verb := a.oneOf("replace", "add", "delete", "rename"); verb {
		case "delete":
			got, err = Delete(text, path)
			want, gone = changed(meaning, path, func(Entry) Map { return nil }), path
		case "rename":
			name := anyText.Draw(t, "name")
			got, err = Rename(text, path, name)
			want = changed(meaning, path, func(e Entry) Map { return Map{{name, e.Value}} })
		default:
			value := anyValue(t, 2)
			if gone = path; verb == "add" {
				old, _, _ := Get(text, path)
				if _, isMap := old.(Map); !isMap && old != nil {
					path = path[:len(path)-1]
				}
				path, gone = slices.Concat(path, rapid.SliceOfN(anyText, 1, 2).Draw(t, "keys")), nil
			}
			got, err = Set(text, path, value)
			want = changed(meaning, path, func(e Entry) Map { return Map{{e.Key, asRead(value)}} })
		}
		t.Logf("before:\n%s\nafter:\n%s", text, got)
		if err != nil {
			t.Fatal(err)
		}
		if read, _, err := Get(got, nil); err != nil || !reflect.DeepEqual(read, want) {
			t.Fatalf("the result reads as %q, %v; want %q", read, err, want)
		}
		for comment, owner := range a.owners {
			mayGo := gone != nil && len(owner) >= len(gone) && slices.Equal(owner[:len(gone)], gone)
			if !mayGo && !bytes.Contains(got, []byte(comment)) {
				t.Fatalf("%s is lost", comment)
			}
		}
		if bytes.Contains(text, []byte("\r\n")) && bytes.Count(got, []byte("\n")) != bytes.Count(got, []byte("\r\n")) {
			t.Fatal("the line ends are mixed")
		}
	})
}

func pathsIn(value any, parent []string) [][]string {
	entries, _ := value.(Map)
	var paths [][]string
	for _, entry := range entries {
		path := append(slices.Clone(parent), entry.Key)
		paths = append(append(paths, path), pathsIn(entry.Value, path)...)
	}
	return paths
}

func TestUndoingRestoresTheExample(t *testing.T) {
	text, err := os.ReadFile("../../../examples/paddock.yaml")
	if err != nil {
		t.Fatal(err)
	}
	must := func(text []byte, err error) []byte {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	root, _, err := Get(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range pathsIn(root, nil) {
		if slices.Contains(path, "stop") {
			continue // The example shares it through an anchor.
		}
		last := len(path) - 1
		sibling := append(slices.Clone(path[:last]), "other")
		if got := must(Rename(must(Rename(text, path, "other")), sibling, path[last])); !bytes.Equal(got, text) {
			t.Errorf("renaming %s and back gives\n%s", path, got)
		}
		if got := must(Delete(must(Set(text, sibling, Map{{"a", "b\nc"}})), sibling)); !bytes.Equal(got, text) {
			t.Errorf("adding and deleting %s gives\n%s", sibling, got)
		}
	}
}

func BenchmarkSet(b *testing.B) {
	// The entries are long, since a map may have only 10,000.
	items := strings.Repeat("é", 220) + ", "
	for name, layout := range map[string][3]string{
		"block":    {"", "# c\nk%d:\n  a: [" + items + "b] # d\n", ""},
		"one line": {"{", "k%d: {a: [" + items + "b]}, ", "}"},
		"comments": {"a: 1\n", "  # %d\n\n", ""},
		"script":   {"a: |\n", "  echo %d ? x\n", ""},
	} {
		for _, size := range []int{1 << 20, maxBytes - 1000} {
			var text strings.Builder
			text.WriteString(layout[0])
			for i := 0; text.Len() < size; i++ {
				fmt.Fprintf(&text, layout[1], i)
			}
			text.WriteString(layout[2])
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					if _, err := Set([]byte(text.String()), []string{"z"}, 1); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
