package display

import (
	"fmt"
	"strings"
	"unicode"
)

// EscapeMarkdown spells as entities whatever Markdown or HTML could act on.
func EscapeMarkdown(text string) string {
	runes := []rune(text)
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		startsLink := r == ':' && strings.HasPrefix(string(runes[i:min(i+3, len(runes))]), "://") || r == '.' && i >= 3 && string(runes[i-3:i]) == "www"
		switch {
		case r == '\n':
			out.WriteString("<br>")
		case !unicode.IsGraphic(r):
			// Such a character could hide or reorder what the reviewer reads.
			fmt.Fprintf(&out, "&#92;u%04x", r)
		case inWord(i), r > unicode.MaxASCII, strings.ContainsRune(" .,;:/=+-(){}'%?", r) && !startsLink, r == '_' && inWord(i-1) && inWord(i+1):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, "&#%d;", r)
		}
	}
	return out.String()
}
