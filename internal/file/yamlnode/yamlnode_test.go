package yamlnode

import (
	"reflect"
	"strings"
	"testing"
)

// lastValue returns the value of the last key at the top of a text.
func lastValue(t *testing.T, text string) *Node {
	t.Helper()
	roots, err := Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return roots[0].Pairs[len(roots[0].Pairs)-1].Value
}

func TestANodeKnowsItsBytes(t *testing.T) {
	// Each of these throws the lexer's own positions off.
	for _, before := range []string{"", "\ufeff", "é:\t\"\\u00e9\tx\"  \n", "a: !!str 1 # c\r\n", "a: |\n  x\n\n"} {
		for written, value := range map[string]string{
			"plain text": "plain text", "/up?full": "/up?full", "a\tb": "a\tb", "\"a\tb\\\tc\"": "a\tb\tc", "'it''s'": "it's",
			"one\n  two": "one two", "&x !!str 1": "1", "|\n  a\tb": "a\tb\n", "{a: [db:up], b}": "", "[a: b, ]": "",
		} {
			text := before + "key: " + written + "\n# the end\n"
			n := lastValue(t, text)
			if got := text[n.Start:n.End]; got != written || n.Value != value || n.Line != 1+strings.Count(before, "\n") {
				t.Errorf("in %q: %q on line %d reads as %q; want %q", text, got, n.Line, n.Value, value)
			}
		}
	}
}

func TestTyped(t *testing.T) {
	var got []any
	for _, item := range lastValue(t, `a: [true, 'true', 12, 0x10, 1.5, 1e3, 1.2.3, !!str 1, 2024-01-02, no]`).Items {
		got = append(got, item.Typed())
	}
	if want := []any{true, "true", 12, 16, 1.5, 1000.0, "1.2.3", "1", "2024-01-02", "no"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestAnErrorNamesTheLineAndQuotesNone(t *testing.T) {
	for line, want := range map[string]string{
		"b: [":                             "line 2: ",
		"b: caf\xe9":                       "save the file as UTF-8",
		"b: *gone":                         "line 2: *gone refers to no anchor",
		"b: " + strings.Repeat("[", 100):   "line 2: the file is nested more than 64 levels deep",
		"b: [" + strings.Repeat("x,", 2e4): "line 2: this list or map has more than 10,000 entries",
	} {
		_, err := Parse("password: hunter2\n" + line)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.20s: got %v, want %q", line, err, want)
		}
	}
}

// FuzzParse holds that each node lies inside its parent, since callers cut the text at these offsets.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &x {b: [c:d, 'e'], f}\ng:\n- *x\n-\n- h: |+ # c\n    i\n\n? j\n: !!str \"k\tl\"\n", "%YAML 1.2\n---\n<<: {}\n...\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		roots, err := Parse(text)
		if err != nil {
			return
		}
		var check func(n *Node, start, end int)
		check = func(n *Node, start, end int) {
			if n.Start < start || n.Body < n.Start || n.End < n.Body || end < n.End {
				t.Fatalf("%+v is not within %d to %d", n, start, end)
			}
			for _, item := range n.Items {
				check(item, n.Body, n.End)
			}
			for _, pair := range n.Pairs {
				check(pair.Key, n.Body, n.End)
				check(pair.Value, pair.Key.End, n.End)
			}
		}
		for _, root := range roots {
			check(root, 0, len(text))
		}
	})
}
