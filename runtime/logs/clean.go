package logs

import (
	"bytes"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// maxEscapeBytes is how long an escape sequence may be and still be kept whole across a cut.
const maxEscapeBytes = 4 << 10

// isPlain reports whether text needs no cleaning. Each test is one vectorised pass.
func isPlain(text []byte) bool {
	return bytes.IndexByte(text, ansi.ESC) < 0 && bytes.IndexByte(text, '\r') < 0 &&
		bytes.IndexByte(text, 0) < 0 && utf8.Valid(text)
}

// cleanLines cleans newline-terminated lines one by one, so that an unfinished
// escape sequence cannot swallow the next. Plain text is returned as it is.
func cleanLines(text []byte) []byte {
	if isPlain(text) {
		return text
	}
	if uncoloured, ok := withoutColour(text); ok {
		if text = uncoloured; isPlain(text) {
			return text
		}
	}
	cleaned := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		cleaned = append(cleaned, lastSegment(printable(line[:len(line)-1]))...)
		cleaned = append(cleaned, '\n')
	}
	return cleaned
}

// withoutColour is a shortcut past the full parser, for text whose only escape
// sequences set colours. It reports false for any other text.
func withoutColour(text []byte) ([]byte, bool) {
	var uncoloured []byte
	for {
		start := bytes.IndexByte(text, ansi.ESC)
		if start < 0 {
			if uncoloured == nil {
				return text, true
			}
			return append(uncoloured, text...), true
		}
		end := start + len("\x1b[")
		for end < len(text) && '0' <= text[end] && text[end] <= ';' {
			end++
		}
		if end >= len(text) || text[start+1] != '[' || text[end] != 'm' {
			return nil, false
		}
		if uncoloured == nil {
			uncoloured = make([]byte, 0, len(text))
		}
		uncoloured, text = append(uncoloured, text[:start]...), text[end+1:]
	}
}

// printable returns a line as valid UTF-8 without escape sequences, and
// without NULs, which would make grep take the file for a binary one.
func printable(line []byte) []byte {
	if !utf8.Valid(line) {
		line = bytes.ToValidUTF8(line, []byte(string(utf8.RuneError)))
	}
	if bytes.IndexByte(line, ansi.ESC) >= 0 {
		line = []byte(ansi.Strip(string(line)))
		if !utf8.Valid(line) {
			line = bytes.ToValidUTF8(line, nil) // a sequence ended inside a rune
		}
	}
	if bytes.IndexByte(line, 0) >= 0 {
		line = bytes.ReplaceAll(line, []byte{0}, nil)
	}
	return line
}

// lastSegment returns what was drawn last on a line that carriage returns redrew.
func lastSegment(line []byte) []byte {
	line = bytes.TrimRight(line, "\r")
	if bytes.IndexByte(line, '\r') < 0 {
		return line
	}
	return line[bytes.LastIndexByte(line, '\r')+1:]
}

// cutUnfinished splits off an escape sequence or rune whose end has not arrived yet.
func cutUnfinished(raw []byte) (finished, unfinished []byte) {
	window := max(len(raw)-maxEscapeBytes, 0)
	if i := bytes.LastIndexByte(raw[window:], ansi.ESC); i >= 0 && !escapeEnds(raw[window+i:]) {
		return raw[:window+i], raw[window+i:]
	}
	if start := runeStart(raw, len(raw)-1); start >= 0 && !utf8.FullRune(raw[start:]) {
		return raw[:start], raw[start:]
	}
	return raw, nil
}

func escapeEnds(escape []byte) bool {
	state := parser.GroundState
	for _, b := range escape {
		if state, _ = parser.Table.Transition(state, b); state == parser.GroundState || state == parser.Utf8State {
			return true
		}
	}
	return false
}

// runeStart returns where the rune that covers text[i] begins.
func runeStart(text []byte, i int) int {
	for back := 1; back < utf8.UTFMax && i > 0 && !utf8.RuneStart(text[i]); back++ {
		i--
	}
	return i
}

// splitLines breaks the lines of text that are longer than limit. Without any it returns text.
func splitLines(text []byte, limit int, keepWhole masks) []byte {
	var split []byte
	copied := 0
	for start := 0; len(text)-start > limit+1; {
		if bytes.IndexByte(text[start:start+limit+1], '\n') >= 0 {
			start += bytes.LastIndexByte(text[start:start+limit+1], '\n') + 1
			continue
		}
		start += splitPoint(text[start:], limit, keepWhole)
		if text[start] != '\n' {
			split = append(append(split, text[copied:start]...), '\n')
			copied = start
		}
	}
	if split == nil {
		return text
	}
	return append(split, text[copied:]...)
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
