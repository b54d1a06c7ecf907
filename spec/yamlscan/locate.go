package yamlscan

import (
	"strings"

	"github.com/goccy/go-yaml/token"
)

// A Span is where a token stands in a text, in bytes, without the white space around it.
type Span struct{ Start, End int }

// Locate finds each token in the text, since the lexer's own positions are wrong after a tab, a tag
// or an escape. The text may have other line ends than the one that gave the tokens. If a token
// is not where it should be, it and all later ones are left out.
func Locate(text string, tokens token.Tokens) map[*token.Token]Span {
	spans := make(map[*token.Token]Span, len(tokens))
	end := 0
	for _, t := range tokens {
		start, found := skipSpace(text, end), true
		switch {
		case t.Type == token.CommentType:
			found = strings.HasPrefix(text[start:], "#")
			end = lineEnd(text, start)
		case t.Type == token.SingleQuoteType:
			end, found = quotedEnd(text, start, '\'')
		case t.Type == token.DoubleQuoteType:
			end, found = quotedEnd(text, start, '"')
		case skipSpace(t.Value, 0) == len(t.Value):
			start = end // An empty block takes no room.
		default:
			end, found = textEnd(text, start, t.Value)
		}
		if !found {
			break
		}
		spans[t] = Span{start, end}
	}
	return spans
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func skipSpace(text string, offset int) int {
	for offset < len(text) && isSpace(text[offset]) {
		offset++
	}
	return offset
}

func lineEnd(text string, offset int) int {
	if i := strings.IndexAny(text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(text)
}

func quotedEnd(text string, start int, quote byte) (int, bool) {
	if start == len(text) || text[start] != quote {
		return 0, false
	}
	for i := start + 1; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i + 1, true
		}
	}
	return 0, false
}

// textEnd passes a value that has no escapes. Folding changes only its white space.
func textEnd(text string, offset int, value string) (int, bool) {
	for i := range len(value) {
		if isSpace(value[i]) {
			continue
		}
		offset = skipSpace(text, offset)
		if offset == len(text) || text[offset] != value[i] {
			return 0, false
		}
		offset++
	}
	return offset, true
}
