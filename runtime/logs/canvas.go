package logs

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

const (
	escape = '\x1b'
	// maxEscapeBytes is how long an escape sequence may be and still be kept whole across a cut.
	maxEscapeBytes = 4 << 10
)

// A canvas turns raw output into plain text and its colours. It follows a terminal as far as
// one line goes, with two differences. Text drawn over a line replaces all that lay to its
// right. And erasing takes effect only once something else is drawn, so that a progress bar
// which clears itself leaves its last state.
type canvas struct {
	text    []byte
	colours colours
	pen     pen
	// lineStart and cursor are offsets in text.
	lineStart, cursor int
	// movedBack is true once the cursor has gone back on this line, and redrawn once text has followed.
	movedBack, redrawn bool
}

// isPlain reports whether drawing text would leave it as it is. Each test is one vectorised pass.
func isPlain(text []byte) bool {
	return !mayRedraw(text) && bytes.IndexByte(text, 0) < 0 && utf8.Valid(text)
}

func mayRedraw(text []byte) bool {
	return bytes.IndexByte(text, escape) >= 0 || bytes.IndexByte(text, '\r') >= 0 || bytes.IndexByte(text, '\b') >= 0
}

// draw returns raw as valid UTF-8 with no escape sequences, and with no NULs,
// which would make grep take the file for a binary one.
func draw(raw []byte) *canvas {
	if !utf8.Valid(raw) {
		raw = bytes.ToValidUTF8(raw, []byte(string(utf8.RuneError)))
	}
	c := &canvas{text: make([]byte, 0, len(raw)+1), colours: make(colours, 0, bytes.Count(raw, []byte{escape})/2)}
	for len(raw) > 0 {
		n := 0
		for n < len(raw) && raw[n] >= ' ' {
			n++
		}
		if n > 0 {
			c.print(raw[:n])
		} else {
			n = c.control(raw)
		}
		raw = raw[n:]
	}
	return c
}

// control carries out the control character or sequence that raw begins with, and returns its length.
func (c *canvas) control(raw []byte) int {
	switch raw[0] {
	case escape:
		n, ended := escapeLength(raw)
		if ended && n > 2 && raw[1] == '[' {
			c.sequence(raw[2:n-1], raw[n-1])
		}
		return n
	case '\n':
		c.text = append(c.text, '\n')
		c.lineStart, c.cursor, c.pen, c.movedBack, c.redrawn = len(c.text), len(c.text), pen{}, false, false
	case '\r':
		c.toLineStart()
	case '\b':
		c.back(1)
	case 0:
	default:
		c.print(raw[:1])
	}
	return 1
}

// sequence carries out a CSI sequence, if it colours the line or moves along it.
func (c *canvas) sequence(parameters []byte, final byte) {
	for _, b := range parameters {
		if b < '0' || b > ';' {
			return // a private sequence
		}
	}
	if final == 'm' {
		c.pen.apply(parameters)
		return
	}
	numbers, _, _ := nextParameter(nil, parameters)
	switch n := numbers[0]; final {
	case 'C':
		c.forward(max(n, 1))
	case 'D':
		c.back(max(n, 1))
	case 'G':
		c.toLineStart()
		c.forward(n - 1)
	case 'K':
		// With 0 it erases to the right, as the next text does anyway.
		if n > 0 {
			c.toLineStart()
		}
	}
}

func (c *canvas) toLineStart() { c.cursor, c.movedBack = c.lineStart, true }

func (c *canvas) back(runes int) {
	for c.movedBack = true; runes > 0 && c.cursor > c.lineStart; runes-- {
		c.cursor = runeStart(c.text, c.cursor-1)
	}
}

func (c *canvas) forward(runes int) {
	for ; runes > 0 && c.cursor < len(c.text); runes-- {
		_, size := utf8.DecodeRune(c.text[c.cursor:])
		c.cursor += size
	}
}

func (c *canvas) print(text []byte) {
	last := len(c.colours) - 1
	for last >= 0 && c.colours[last].start >= c.cursor {
		last--
	}
	c.colours = c.colours[:last+1]
	if last >= 0 {
		c.colours[last].end = min(c.colours[last].end, c.cursor)
	}
	c.text = append(c.text[:c.cursor], text...)
	switch {
	case c.pen == pen{}:
	case last >= 0 && c.colours[last].end == c.cursor && c.colours[last].pen == c.pen:
		c.colours[last].end = len(c.text)
	default:
		c.colours = append(c.colours, run{span{c.cursor, len(c.text)}, c.pen})
	}
	c.cursor, c.redrawn = len(c.text), c.movedBack
}

// replay returns short output that draws a canvas of one line again, from an offset on.
func (c *canvas) replay(from int) []byte {
	var raw []byte
	if c.redrawn {
		raw = append(raw, '\r')
	}
	raw = c.colours.within(from, len(c.text)).appendStyled(raw, string(c.text[from:]))
	if c.pen != (pen{}) {
		raw = c.pen.appendSGR(raw)
	}
	switch {
	case c.cursor == len(c.text):
	case c.cursor <= from:
		raw = append(raw, '\r')
	default:
		raw = fmt.Appendf(raw, "\x1b[%dD", utf8.RuneCount(c.text[c.cursor:]))
	}
	return raw
}

// escapeLength measures the escape sequence that raw begins with. A byte that cannot be part of it
// cuts it short, so that an unfinished one never swallows the next line.
func escapeLength(raw []byte) (n int, ended bool) {
	if len(raw) < 2 {
		return len(raw), false
	}
	n, firstFinal := 1, byte('0')
	switch raw[1] {
	case ']', 'P', 'X', '^', '_':
		// A string, such as a title or a link. ESC \ ends it, and is then a sequence of its own.
		end := bytes.IndexAny(raw[2:], "\a\x1b\n")
		if end < 0 {
			return len(raw), false
		} else if raw[2+end] == '\a' {
			end++
		}
		return 2 + end, true
	case '[':
		n, firstFinal = 2, '@'
	}
	for n < len(raw) && ' ' <= raw[n] && raw[n] < firstFinal {
		n++
	}
	if n < len(raw) && firstFinal <= raw[n] && raw[n] <= '~' {
		return n + 1, true
	}
	return n, false
}
