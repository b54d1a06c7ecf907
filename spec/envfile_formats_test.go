package spec_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/spec"
)

func readEnvAs(t *testing.T, format, text string) (spec.EnvFileContents, error) {
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return spec.ReadEnvFileAs(path, format, nil)
}

func TestEnvFileFormats(t *testing.T) {
	for _, c := range []struct{ text, compose, node, foreman string }{
		{`A="p@ss$word"`, "p@ss", "p@ss$word", "p@ss$word"},
		{`A=$2a$10$abc.def`, "$2a$10.def", "$2a$10$abc.def", "$2a$10$abc.def"},
		{`A= # note`, "# note", "", " # note"},
		{`A=b#c`, "b#c", "b", "b#c"},
		{"A=`b`", "`b`", "b", "`b`"},
		{`A="b\nc \"d\""`, "b\nc \"d\"", "b\nc \\\"d\\\"", "b\nc \"d\""},
		{`export A='b' # c`, "b", "b", ""},
		{"\ufeffB=1\r\nA=b\r\n", "b", "b", "b"},
	} {
		for format, want := range map[string]string{"": c.compose, spec.FormatNode: c.node, spec.FormatForeman: c.foreman} {
			if got, err := readEnvAs(t, format, c.text); err != nil || got.Variables["A"] != want {
				t.Errorf("%q as %q: got %q, %v; want %q", c.text, format, got.Variables["A"], err, want)
			}
		}
	}
}

func TestAValueInBackticksNamesTheFormatThatReadsIt(t *testing.T) {
	const text = "KEY=`first line\nsecond line!`\n"
	if _, err := readEnvAs(t, "", text); err == nil || !strings.Contains(err.Error(), ".env:1: ") || !strings.Contains(err.Error(), "format: node") {
		t.Errorf("got %v", err)
	}
	got, _ := readEnvAs(t, spec.FormatNode, text)
	expect(t, got.Variables["KEY"], "first line\nsecond line!")
}

func TestHintsNameTheKeyAndNeverTheValue(t *testing.T) {
	got, err := readEnvAs(t, "", "CUT=\"p@ss$word\"\nNOTE= # note\nBASE=x\nFINE=$BASE/y\nMEANT=${OPTIONAL}\nQUOTED='a$b'\n")
	expect(t, err, nil)
	hints := strings.Join(got.Hints, "\n")
	if len(got.Hints) != 2 || !strings.HasPrefix(hints, "CUT in .env loses") || !strings.Contains(hints, "NOTE in .env takes") || strings.Contains(hints, "word") {
		t.Errorf("got %s", hints)
	}
}
