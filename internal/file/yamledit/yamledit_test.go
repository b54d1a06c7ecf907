package yamledit

import (
	"reflect"
	"strings"
	"testing"
)

type change func([]byte) ([]byte, error)

func set(path string, value any) change {
	return func(text []byte) ([]byte, error) { return Set(text, strings.Fields(path), value) }
}

func del(path string) change {
	return func(text []byte) ([]byte, error) { return Delete(text, strings.Fields(path)) }
}

func rename(path, name string) change {
	return func(text []byte) ([]byte, error) { return Rename(text, strings.Fields(path), name) }
}

const shared = "base: &b\n  env: {A: 1}\n  dir: x\ncopy: *b\nweb:\n  <<: *b\n  port: 1\n"

func TestEdits(t *testing.T) {
	long := strings.Repeat("x", 70)
	for _, c := range []struct {
		name, text string
		change     change
		want       string
	}{
		{"scalar", "a:   1  # one\n\nb: 'x'\n", set("a", 2), "a:   2  # one\n\nb: 'x'\n"},
		{"same value", "a: 'x'\n", set("a", "x"), "a: 'x'\n"},
		{"empty file", "", set("a b", true), "a:\n  b: true\n"},
		{"comments only", "---\n# hi", set("a", nil), "---\n# hi\na: null"},
		{"empty root", "# hi\n{}\n", set("a", 1), "# hi\na: 1\n"},
		{"no value", "a: # c\nb:\n", set("a", 1), "a: 1 # c\nb:\n"},
		{"null parent", "a: ~ # c\n", set("a b", 1), "a: # c\n  b: 1\n"},
		{"empty parent", "a: {} # c\n", set("a b", 1), "a: # c\n  b: 1\n"},
		{"BOM and CRLF", "\ufeffé: ü\r\nb:\r\n    c: 1", set("b d e", 1), "\ufeffé: ü\r\nb:\r\n    c: 1\r\n    d:\r\n        e: 1"},
		{"last in its map", "a:\n  b: 1\n    # of b\n\n# of c\nc: 2\n", set("a d", 1), "a:\n  b: 1\n    # of b\n  d: 1\n\n# of c\nc: 2\n"},
		{"block scalar", "a: | # c\n  x\n  # y\n\nb: 1\n", set("a", "z"), "a: z # c\n\nb: 1\n"},
		{"after kept lines", "a: |+\n  x\n\n", set("b", 1), "a: |+\n  x\n\nb: 1\n"},
		{"folded plain", "a: x\n  y\tz # c\nb: 1\n", set("a", 1), "a: 1 # c\nb: 1\n"},
		{"folded quotes", "a: \"x\\\"\n  y\" # c\n", set("a", 1), "a: 1 # c\n"},
		{"new lines", "a: 1 # c\n", set("a", "x\n\ty\n"), "a: | # c\n  x\n  \ty\n"},
		{"new lines above a comment", "a: 1\n   # c\n", set("a", "x\ny"), "a: \"x\\ny\"\n   # c\n"},
		{"block to scalar", "a: # c\n  b: 1 # d\ne: 1\n", set("a", "auto"), "a: auto # c\ne: 1\n"},
		{"short list", "", set("a", []any{"b", 1, "${{ x.url }}"}), "a: [b, 1, \"${{ x.url }}\"]\n"},
		{"long list", "", set("a", []any{long, "${{ x }}"}), "a:\n  - " + long + "\n  - ${{ x }}\n"},
		{"list of maps", "", set("a", []any{Map{{"b", 1}, {"c", Map{}}}}), "a:\n  - b: 1\n    c: {}\n"},
		{"block list stays", "a:\n- x\nb: 1\n", set("a", []any{"y", "z"}), "a:\n- y\n- z\nb: 1\n"},
		{"flow map stays", "a: {b: 1}\n", set("a", Map{{"c", 2}}), "a: {c: 2}\n"},
		{"in flow", "a: {é: ü, b: /up?x}\n", set("a b", "x, y"), "a: {é: ü, b: \"x, y\"}\n"},
		{"colon in flow", "b: {c: 1}\n", set("b c", []any{"db:up"}), "b: {c: [\"db:up\"]}\n"},
		{"flow without values", "{a, b:}\n", set("a", 1), "{a: 1, b:}\n"},
		{"flow with a bare colon", "{a, b:}\n", set("b", 1), "{a, b: 1}\n"},
		{"add to flow", "a: { b: 1 }\n", set("a c d", 2), "a: { b: 1, c: {d: 2} }\n"},
		{"add to tall flow", "a: {\n  b: 1 # c\n}\n", set("a d", 2), "a: {\n  b: 1, # c\n  d: 2\n}\n"},
		{"trailing comma", "a: {\n  b: 1,\n}\n", set("a d", 2), "a: {\n  b: 1,\n  d: 2,\n}\n"},
		{"override a merged key", shared, set("web dir", "y"), shared + "  dir: y\n"},
		{"replace an alias", "a: &x 1\nb: *x\n", set("b", 2), "a: &x 1\nb: 2\n"},

		{"delete", "# top\n\n# of a\na: 1 # too\n# of b\nb: 2\n", del("a"), "# top\n\n# of a\n# of b\nb: 2\n"},
		{"delete a map", "# off: 1\n# Of a.\na: {b: 1}\nb: 2\n", del("a"), "# off: 1\nb: 2\n"},
		{"delete absent", shared, del("copy x y"), shared},
		{"delete the only key", "a: # c\n  b: 1\nd: 1", del("a b"), "a: {} # c\nd: 1"},
		{"delete everything", "# yaml-language-server: $schema=x\na: 1\n", del("a"), "# yaml-language-server: $schema=x\n{}\n"},
		{"delete below a script", "a: |\n  # x\nb: 1", del("b"), "a: |\n  # x"},
		{"delete between a script and a comment", "a: |\n  x\nb:\n  c: 1\n  # d\n", del("b"), "a: |\n  x\n# d\n"},
		{"delete first in flow", "{a: 1, b: 2}", del("a"), "{b: 2}"},
		{"delete last in flow", "{ a: 1, b: 2 }", del("b"), "{ a: 1 }"},
		{"delete only in flow", "a: { b: 1 }", del("a b"), "a: {}"},
		{"delete in tall flow", "{\n  a: 1, # a\n  # b\n  b: 2\n}\n", del("b"), "{\n  a: 1 # a\n  # b\n}\n"},
		{"delete an anchor with its uses", "a: {b: &x 1, c: *x}\nd: 1\n", del("a"), "d: 1\n"},

		{"rename", "\"a b\": 1\n'c':  2 # d\n", rename("c", "e"), "\"a b\": 1\ne:  2 # d\n"},
		{"rename to a number", "{a: 1}", rename("a", "1"), `{"1": 1}`},
		{"rename above an anchor", "a: &x 1\nb: *x\n", rename("a", "c"), "c: &x 1\nb: *x\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, err := c.change([]byte(c.text)); err != nil || string(got) != c.want {
				t.Errorf("got %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

func TestQuoting(t *testing.T) {
	for text, want := range map[string]string{
		"npm run dev -- --port $PORT": "", "${{ x.url }}": "", "http://a/#b": "", "naïve": "", "it's": "", "no": "",
		"true": `"true"`, "1.10": `"1.10"`, "null": `"null"`, "": `""`, "a: b": `"a: b"`, "#": `"#"`, "a #b": `"a #b"`,
		" a": `" a"`, "*.go": `"*.go"`, "a\tb": `"a\tb"`, " a\nb": `" a\nb"`, `"a" \w`: `'"a" \w'`, "<<": `"<<"`,
	} {
		if want == "" {
			want = text
		}
		if got, err := Set(nil, []string{"k"}, text); err != nil || string(got) != "k: "+want+"\n" {
			t.Errorf("%q is written as %q, %v; want %s", text, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a: &a [x]\n"
	for _, name := range "bcdefgh" {
		bomb += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+",", 10) + "]\n"
	}
	for _, c := range []struct {
		text   string
		change change
		want   string
	}{
		{shared, set("copy dir", 1), "cannot set copy.dir: it is behind the alias *b on line 4; edit the file by hand"},
		{shared, set("web env B", 1), `<< on line 6 brings in "env"; edit the file by hand`},
		{shared, del("web dir"), "<< on line 6"},
		{shared + "  dir: y\n", del("web dir"), "<< on line 6"},
		{shared, rename("web dir", "x"), "<< on line 6"},
		{shared, set("base env A", 2), "&b on line 1, which line 6 uses; edit the file by hand"},
		{shared, del("base"), "&b on line 1"},
		{shared, rename("base dir", "x"), "&b on line 1"},
		{"a: {b: &x 1}\nc: *x\n", set("a", 1), "&x on line 1"},
		{shared, rename("copy", "web"), "already on line 5"},
		{shared, rename("none", "x"), "no such key"},
		{"a: 1\n", set("a b", 1), "line 1 is not a map"},
		{"a: 1\na: 2\n", del("a"), "lines 1 and 2"},
		{"a: 1\n---\nb: 1\n", del("a"), "second YAML document"},
		{"a: [\n", del("a"), "invalid YAML"},
		{"a: &a [*a]\n", del("a"), "inside its own anchor"},
		{bomb, del("a"), "1,000,000 nodes"},
		{"\xff\xfea\x00", del("a"), "save it as UTF-8"},
		{"", set("b", make(chan int)), "chan int cannot be written"},
		{"? a\nb: 1\n", set("a", 1), "line 1 cannot be changed safely"},
		{"", set("a", Map{{"b", 1}, {"b", 2}}), "given twice"},
		{"", set("a", "\x00"), "NUL"},
		{"", set("a", strings.Repeat("x", maxBytes)), "4 MiB"},
		{"", set("", 1), "path is empty"},
	} {
		if got, err := c.change([]byte(c.text)); err == nil || got != nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("on %q: got %.80q, %.200v; want an error with %q", c.text, got, err, c.want)
		}
	}
}

func TestGet(t *testing.T) {
	text := []byte(shared + "n: [1.10, 0755, true, ~, 'null', !!str null]\nnone:\nlast: |\n  a?\u2028b")
	for path, want := range map[string]any{
		"n":          []any{"1.10", "0755", "true", nil, "null", "null"},
		"none":       nil,
		"copy env A": "1",
		"web":        Map{{"port", "1"}, {"env", Map{{"A", "1"}}}, {"dir", "x"}},
		"last":       "a?\u2028b\n",
	} {
		if got, found, err := Get(text, strings.Fields(path)); err != nil || !found || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %#v, %v, %v; want %#v", path, got, found, err, want)
		}
	}
	for _, path := range []string{"x", "none x", "n x", "web <<"} {
		if _, found, err := Get(text, strings.Fields(path)); found || err != nil {
			t.Errorf("%s: found is %v, %v", path, found, err)
		}
	}
}
