package yamledit

import (
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// at returns the byte at an offset, and a newline past the end.
func (d *document) at(offset int) byte {
	if offset >= len(d.text) {
		return '\n'
	}
	return d.text[offset]
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func (d *document) lineOf(offset int) int    { return 1 + strings.Count(d.text[:offset], "\n") }
func (d *document) lineStart(offset int) int { return strings.LastIndexByte(d.text[:offset], '\n') + 1 }
func (d *document) indentOf(offset int) int  { return offset - d.lineStart(offset) }

// lineEnd returns the offset of the next line break.
func (d *document) lineEnd(offset int) int {
	if i := strings.IndexAny(d.text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(d.text)
}

func (d *document) nextLine(offset int) int {
	if i := strings.IndexByte(d.text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(d.text)
}

func (d *document) restOfLine(offset int) string { return d.text[offset:d.lineEnd(offset)] }

// skipBlanks passes spaces and tabs.
func (d *document) skipBlanks(offset int) int {
	for d.at(offset) == ' ' || d.at(offset) == '\t' {
		offset++
	}
	return offset
}

// skipGap passes white space and comments.
func (d *document) skipGap(offset int) int {
	for offset < len(d.text) {
		switch c := d.text[offset]; {
		case c == '#':
			offset = d.nextLine(offset)
		case isSpace(c):
			offset++
		default:
			return offset
		}
	}
	return offset
}

func (d *document) startsLine(offset int) bool { return d.skipBlanks(d.lineStart(offset)) == offset }

// endsLine reports whether at most a comment follows on the line.
func (d *document) endsLine(offset int) bool {
	c := d.at(d.skipBlanks(offset))
	return c == '#' || isSpace(c)
}

func (d *document) onlySpace(start, end int) bool {
	return strings.Trim(d.text[start:end], " \t\r\n") == ""
}

// wordEnd passes an anchor, a tag or the header of a block scalar.
func (d *document) wordEnd(offset int) int {
	for !isSpace(d.at(offset)) && !strings.ContainsRune(",[]{}#", rune(d.at(offset))) {
		offset++
	}
	return offset
}

// blockScalarEnd returns the end of the last line that adds to the value of a | or > block.
// textEnd is just past its last character that is not white space.
func (d *document) blockScalarEnd(header, textEnd int, value string) int {
	end := d.wordEnd(header)
	content := strings.TrimRight(value, " \t\n")
	blankLines := strings.Count(value[len(content):], "\n")
	if content != "" {
		end = d.lineEnd(textEnd)
		if !strings.Contains(d.text[header:d.wordEnd(header)], "-") {
			blankLines--
		}
	}
	for range blankLines {
		end = d.lineEnd(d.nextLine(end))
	}
	return end
}

var commentedOut = lazy.Regexp(`^#\s*(?:- |[\w.-]+:(?:\s|$))`)

// commentsAbove returns the start of the comment lines that are directly above a key and after floor.
// One that is indented further belongs to the entry before, and one that reads as YAML, such as a modeline, to no entry.
func (d *document) commentsAbove(key, floor int) int {
	start, indent := d.lineStart(key), d.indentOf(key)
	for start > 0 {
		above := d.lineStart(start - 1)
		first := d.skipBlanks(above)
		if above < floor || d.at(first) != '#' || first-above > indent || commentedOut().MatchString(d.restOfLine(first)) {
			break
		}
		start = above
	}
	return start
}

// pastComments returns the first line after offset that is not a comment indented by more than indent.
func (d *document) pastComments(offset, indent int) int {
	for {
		offset = d.nextLine(offset)
		if first := d.skipBlanks(offset); d.at(first) != '#' || first-offset <= indent {
			return offset
		}
	}
}
