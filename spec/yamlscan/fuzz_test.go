package yamlscan

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzTokensAreLocatedInOrder(f *testing.F) {
	for _, text := range []string{"a: {needs: [db:up]}", "a: \"x\\\"y\" # note\n\tb: 'it''s'\n", "- |\n  one\ttwo\n- !tag &x >\n\n  three\n", "? [a\n: \"\\"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r"+hiddenColon+hiddenTab) {
			return
		}
		tokens := Tokens(text)
		spans, end := Locate(text, tokens), 0
		var nesting Nesting
		for _, token := range tokens {
			_ = nesting.Add(token)
			if strings.ContainsAny(token.Origin, hiddenColon+hiddenTab) {
				t.Fatalf("the token %q keeps a stand-in character", token.Origin)
			}
			span, isLocated := spans[token]
			if !isLocated {
				continue
			}
			if span.Start < end || span.End < span.Start || span.End > len(text) {
				t.Fatalf("the token %q is at %v, after one that ends at %d in a text of %d", token.Value, span, end, len(text))
			}
			end = span.End
		}
	})
}
