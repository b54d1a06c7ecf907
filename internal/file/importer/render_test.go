package importer

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock-run/paddock/internal/file/yamledit"
)

func TestAnyTextIsWrittenAsItIs(t *testing.T) {
	pieces := rapid.SampledFrom(append(strings.Fields(`a é 1 1.10 no null - --- : # ' " \ [ ] { } , & * ! | > ? << % $X`), " ", "  ", "\n", "\n", "\t", "\r", "\u2028"))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "pieces"), "")
		d := &draft{processes: []*process{{
			name: "p", Command: command{args: []scalar{scalar(text), "x"}}, Env: variables{"A": scalar(text)}, Stop: stop{Command: command{shell: scalar(text)}},
		}}}
		written, err := d.render()
		if err != nil {
			t.Fatal(err)
		}
		for path, want := range map[string]any{"command": []any{text, "x"}, "env A": text, "stop command": text} {
			if got, _, err := yamledit.Get(written, strings.Fields("processes p "+path)); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s reads back as %q, %v; want %q in:\n%s", path, got, err, want, written)
			}
		}
	})
}
