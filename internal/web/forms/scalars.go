package forms

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// A span is a stretch of a text, in bytes.
type span struct{ start, end int }

// A scalar is a value or an alias, where the text has it.
type scalar struct {
	*yaml.Node
	// span reaches from after any anchor and tag to the next node, so it takes in comments.
	span
	// path holds the keys above it; a list adds none.
	path []string
	// previous is the text of the item before it in a list.
	previous string
}

func (s scalar) key() string {
	if len(s.path) == 0 {
		return ""
	}
	return s.path[len(s.path)-1]
}

var (
	// These are the breaks that the parser counts lines by.
	lineBreak  = lazy.Regexp("\r\n|[\r\n\u0085\u2028\u2029]")
	properties = lazy.Regexp(`^(?:[&!]\S*\s+)*`)
)

// scalarsOf lists the values of a UTF-8 text in order. It is false if that is not YAML.
func scalarsOf(text []byte) ([]scalar, bool) {
	var document yaml.Node
	if !utf8.Valid(text) || yaml.Unmarshal(text, &document) != nil {
		return nil, false
	}
	at := newCursor(text)
	var scalars []scalar
	var visit func(node *yaml.Node, path []string, previous string)
	reach := func(node *yaml.Node) int {
		offset := at.advance(node.Line, node.Column)
		if last := len(scalars) - 1; last >= 0 && scalars[last].end == len(text) {
			scalars[last].end = max(offset, scalars[last].start)
		}
		return offset
	}
	visit = func(node *yaml.Node, path []string, previous string) {
		switch start := reach(node); node.Kind {
		case yaml.ScalarNode, yaml.AliasNode:
			start += len(properties().Find(text[start:]))
			scalars = append(scalars, scalar{node, span{start, len(text)}, path, previous})
		case yaml.MappingNode:
			for pair := range slices.Chunk(node.Content, 2) {
				reach(pair[0])
				visit(pair[1], append(slices.Clip(path), pair[0].Value), "")
			}
		default:
			previous = ""
			for _, item := range node.Content {
				visit(item, path, previous)
				previous = item.Value
			}
		}
	}
	visit(&document, nil, "")
	return scalars, true
}

// A cursor turns lines and columns into offsets. It only moves on, so one long line costs no more than many.
type cursor struct {
	text                 []byte
	breaks               [][]int
	line, column, offset int
}

func newCursor(text []byte) *cursor {
	mark := len(text) - len(bytes.TrimPrefix(text, []byte("\uFEFF")))
	return &cursor{text: text, breaks: lineBreak().FindAllIndex(text, -1), line: 1, column: 1, offset: mark}
}

func (c *cursor) advance(line, column int) int {
	if line > len(c.breaks)+1 {
		return len(c.text)
	} else if line > c.line {
		c.line, c.column, c.offset = line, 1, c.breaks[line-2][1]
	}
	for ; line == c.line && c.column < column; c.column++ {
		_, size := utf8.DecodeRune(c.text[c.offset:])
		c.offset += size
	}
	return c.offset
}
