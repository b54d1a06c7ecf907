package logs

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

const (
	maskText = "(secret)"
	// minSecretLine keeps a lone brace in a multi-line secret from being masked everywhere.
	minSecretLine = 8
	// minSecretStart is how much of a secret must end a flushed partial line for it to be masked.
	minSecretStart = 4
)

// masks holds the secrets to hide, each within one line, longest first.
type masks [][]byte

// A span is the bytes [start, end) of some text.
type span struct{ start, end int }

func newMasks(secrets []string) masks {
	var m masks
	for _, secret := range secrets {
		drawn := draw([]byte(strings.ReplaceAll(secret, "\r", "\n"))).text
		lines := bytes.FieldsFunc(drawn, func(r rune) bool { return r == '\n' })
		telling := slices.DeleteFunc(slices.Clone(lines), func(line []byte) bool { return len(line) < minSecretLine })
		if len(telling) == 0 {
			telling = lines
		}
		m = append(m, telling...)
	}
	slices.SortFunc(m, func(a, b []byte) int { return cmp.Or(len(b)-len(a), bytes.Compare(a, b)) })
	return slices.CompactFunc(m, bytes.Equal)
}

func (m masks) longest() int {
	if len(m) == 0 {
		return 0
	}
	return len(m[0])
}

// find returns where secrets are in text, in order, with those that overlap joined.
func (m masks) find(text []byte, also ...span) []span {
	found := also
	for _, secret := range m {
		for from := 0; ; from++ {
			i := bytes.Index(text[from:], secret)
			if i < 0 {
				break
			}
			from += i
			found = append(found, span{from, from + len(secret)})
		}
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	joined := found[:0]
	for _, s := range found {
		if last := len(joined) - 1; last >= 0 && s.start < joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// begun returns the end of line, if it looks like a secret whose rest is still to come.
func (m masks) begun(line []byte) []span {
	for start := max(len(line)-m.longest(), 0); start <= len(line)-minSecretStart; start++ {
		if slices.ContainsFunc(m, func(secret []byte) bool { return bytes.HasPrefix(secret, line[start:]) }) {
			return []span{{start, len(line)}}
		}
	}
	return nil
}

// hide masks newline-terminated lines, and says where it changed them.
// The first line continues shown, which is already out; with unfinished set,
// the last line may yet be continued.
func (m masks) hide(shown, text []byte, unfinished bool) (hidden []byte, edits []edit) {
	if len(m) == 0 {
		return text, nil
	}
	whole := text
	if len(shown) > 0 {
		whole = slices.Concat(shown, text)
	}
	var begun []span
	if unfinished {
		begun = m.begun(whole[:len(whole)-1])
	}
	copied := len(shown)
	for _, secret := range m.find(whole, begun...) {
		if secret.end > copied {
			start := max(secret.start, copied)
			hidden = append(append(hidden, whole[copied:start]...), maskText...)
			edits = append(edits, edit{span{start - len(shown), secret.end - len(shown)}, len(maskText)})
			copied = secret.end
		}
	}
	if hidden == nil {
		return text, nil
	}
	return append(hidden, whole[copied:]...), edits
}
