package logs

import (
	"bytes"
	"slices"
	"testing"
	"unicode/utf8"
)

func FuzzColoursLieInTheirTextAndAreStoredWhole(f *testing.F) {
	f.Add([]byte("\x1b[1;38;5;9mred é\x1b[0m\rx\x1b[2D\x1b[K\b\x1b]0;t\a\n\x1b[48:2::1:2:3my"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		drawn := draw(raw)
		if !utf8.Valid(drawn.text) || bytes.ContainsAny(drawn.text, "\x1b\x00") {
			t.Fatalf("the text is %q", drawn.text)
		}
		batch := record{size: uint32(len(drawn.text))}
		stored := bytes.TrimSuffix(encodeColours(batch, drawn.colours), []byte("\n"))
		if got := decodeColours(batch, stored); !slices.Equal(got, drawn.colours) {
			t.Fatalf("%v of %q are read as %v", drawn.colours, drawn.text, got)
		}
	})
}
