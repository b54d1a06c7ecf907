package logs

import (
	"bytes"
	"unicode/utf8"
)

// cutUnfinished splits off an escape sequence or rune whose end has not arrived yet.
func cutUnfinished(raw []byte) (finished, unfinished []byte) {
	window := max(len(raw)-maxEscapeBytes, 0)
	if i := bytes.LastIndexByte(raw[window:], escape); i >= 0 {
		if n, ended := escapeLength(raw[window+i:]); !ended && window+i+n == len(raw) {
			return raw[:window+i], raw[window+i:]
		}
	}
	if start := runeStart(raw, len(raw)-1); start >= 0 && !utf8.FullRune(raw[start:]) {
		return raw[:start], raw[start:]
	}
	return raw, nil
}

// runeStart returns where the rune that covers text[i] begins.
func runeStart(text []byte, i int) int {
	for back := 1; back < utf8.UTFMax && i > 0 && !utf8.RuneStart(text[i]); back++ {
		i--
	}
	return i
}

// splitLines breaks the lines of text that are longer than limit. Without any it returns text.
func splitLines(text []byte, limit int, keepWhole masks) (split []byte, edits []edit) {
	copied := 0
	for start := 0; len(text)-start > limit+1; {
		if bytes.IndexByte(text[start:start+limit+1], '\n') >= 0 {
			start += bytes.LastIndexByte(text[start:start+limit+1], '\n') + 1
			continue
		}
		start += splitPoint(text[start:], limit, keepWhole)
		if text[start] != '\n' {
			split = append(append(split, text[copied:start]...), '\n')
			copied, edits = start, append(edits, edit{span{start, start}, 1})
		}
	}
	if split == nil {
		return text, nil
	}
	return append(split, text[copied:]...), edits
}

// splitPoint returns where to break a line that is longer than limit: never
// inside a rune, nor inside a secret, which would then go unmasked.
func splitPoint(line []byte, limit int, keepWhole masks) int {
	at := runeStart(line, limit)
	for _, secret := range keepWhole.find(line[:min(len(line), at+keepWhole.longest())]) {
		if secret.start < at && at < secret.end {
			if secret.start == 0 {
				return secret.end
			}
			return secret.start
		}
	}
	return at
}
