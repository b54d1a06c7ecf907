package yamledit

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// The limits are those of the spec package.
const (
	maxBytes = 4 << 20
	maxDepth = 64
	maxNodes = 1_000_000
)

const byteOrderMark = "\ufeff"

// A document is a file and its tree.
type document struct {
	text         string // without a byte order mark, and ending in a newline unless it is empty
	mark         string
	newline      string
	unterminated bool // the file lacks the final newline
	root         *node
	anchored     []*node
}

func parse(data []byte) (*document, error) {
	if len(data) > maxBytes {
		return nil, errors.New("the file is larger than 4 MiB, which is the limit")
	}
	if !utf8.Valid(data) {
		return nil, errors.New("the file is not UTF-8; save it as UTF-8")
	}
	d := &document{text: string(data), newline: "\n"}
	if rest, marked := strings.CutPrefix(d.text, byteOrderMark); marked {
		d.text, d.mark = rest, byteOrderMark
	}
	if strings.Count(d.text, "\r") != strings.Count(d.text, "\r\n") {
		return nil, errors.New("a line ends in a bare carriage return; save the file with LF or CRLF line ends")
	}
	if first, _, _ := strings.Cut(d.text, "\n"); strings.HasSuffix(first, "\r") {
		d.newline = "\r\n"
	}
	if d.text != "" && !strings.HasSuffix(d.text, "\n") {
		d.text, d.unterminated = d.text+d.newline, true
	}
	source, err := onlyDocument(mask(d.text))
	if err != nil {
		return nil, err
	}
	if source == nil {
		d.root = &node{line: 1, start: len(d.text), body: len(d.text), end: len(d.text)}
		return d, nil
	}
	r := reader{document: d, line: 1, column: 1, anchors: map[*yaml.Node]*node{}}
	d.root = r.convert(source, 0)
	return d, r.err
}

// onlyDocument returns the root of the one document that is not empty, or nil.
func onlyDocument(text string) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("invalid YAML: %s; %s", strings.TrimPrefix(err.Error(), "yaml: "), byHand)
		case isBlank(next.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("a second YAML document starts on line %d, and a file holds only one; remove the ---", next.Line)
		default:
			root = next.Content[0]
		}
	}
}

func isBlank(source *yaml.Node) bool {
	return source.Kind == yaml.ScalarNode && source.Value == "" && source.Style == 0 && source.Anchor == ""
}

// The parser follows YAML 1.1 where paddock follows 1.2: it breaks lines at three more
// characters, and ends the text in {http: /up?full} at the question mark. So it is given
// Unicode noncharacters in their place, which keeps the columns.
var (
	masker   = strings.NewReplacer("?", "\ufdd0", "\u0085", "\ufdd1", "\u2028", "\ufdd2", "\u2029", "\ufdd3")
	unmasker = strings.NewReplacer("\ufdd0", "?", "\ufdd1", "\u0085", "\ufdd2", "\u2028", "\ufdd3", "\u2029")
	// explicitKey is the question mark that is syntax.
	explicitKey = lazy.Regexp(`(?m)(^[ -]*|[{,] *)\x{fdd0}(\s)`)
)

func mask(text string) string {
	text = masker.Replace(text)
	if strings.Contains(text, " \ufdd0 ") || strings.Contains(text, "\n\ufdd0 ") || strings.Contains(text, "{\ufdd0 ") || strings.HasPrefix(text, "\ufdd0 ") {
		return explicitKey().ReplaceAllString(text, "$1?$2")
	}
	return text
}

// A reader gives the parser's nodes their offsets. The parser says only where a node starts.
type reader struct {
	*document
	line, column, offset int
	anchors              map[*yaml.Node]*node
	err                  error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// seek returns the offset of a node. Nodes come in order, so a long line is walked once.
func (r *reader) seek(source *yaml.Node) int {
	for ; r.line < source.Line && r.offset < len(r.text); r.line++ {
		r.offset, r.column = r.nextLine(r.offset), 1
	}
	for ; r.column < source.Column && r.offset < len(r.text); r.column++ {
		_, width := utf8.DecodeRuneInString(r.text[r.offset:])
		r.offset += width
	}
	return r.offset
}

func (r *reader) convert(source *yaml.Node, depth int) *node {
	n := &node{line: source.Line, start: r.seek(source), anchor: source.Anchor, size: 1, flow: source.Style&yaml.FlowStyle != 0}
	if depth > maxDepth {
		r.fail("line %d is nested more than 64 levels deep, which is the limit", n.line)
	}
	if r.err != nil {
		return n
	}
	n.body, n.end = n.start, n.start
	for _, has := range []bool{source.Anchor != "", source.Style&yaml.TaggedStyle != 0} {
		if has {
			n.end = r.wordEnd(n.body)
			n.body = r.skipGap(n.end)
		}
	}
	switch source.Kind {
	case yaml.AliasNode:
		r.convertAlias(source, n)
	case yaml.ScalarNode:
		r.convertScalar(source, n)
	case yaml.SequenceNode:
		n.kind = list
		for _, child := range source.Content {
			item := r.convert(child, depth+1)
			n.items, n.end, n.size = append(n.items, item), item.end, min(n.size+item.size, maxNodes+1)
		}
		r.closeFlow(n, '[')
	default:
		r.convertMap(source, n, depth)
	}
	if n.size > maxNodes {
		r.fail("the file has more than 1,000,000 nodes once its aliases are expanded, which is the limit")
	}
	if n.anchor != "" {
		r.anchors[source], r.anchored = n, append(r.anchored, n)
	}
	return n
}

func (r *reader) convertAlias(source *yaml.Node, n *node) {
	target := r.anchors[source.Alias]
	if target == nil {
		r.fail("*%s on line %d is inside its own anchor; %s", source.Value, n.line, byHand)
		return
	}
	n.kind, n.text, n.target, n.size = alias, source.Value, target, target.size
	n.end, target.lastUse = n.start+len("*")+len(source.Value), n.start
}

func (r *reader) convertScalar(source *yaml.Node, n *node) {
	n.kind, n.text, n.tag = scalar, unmasker.Replace(source.Value), source.Tag
	if n.tag == "!!null" {
		n.kind = null
	}
	switch {
	case source.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		n.end = r.quotedEnd(n.body)
	case source.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		n.end = r.blockScalarEnd(n.body, n.text)
	case n.text == "":
		n.body = n.end
	default:
		n.end = r.textEnd(n.body, n.text)
	}
}

func (r *reader) convertMap(source *yaml.Node, n *node, depth int) {
	n.kind = mapping
	lines := make(map[string]int, len(source.Content)/2)
	for i := 0; i < len(source.Content) && r.err == nil; i += 2 {
		key := r.convert(source.Content[i], depth)
		p := &pair{key: key, afterColon: key.end}
		if next := r.skipGap(key.end); r.at(next) == ':' {
			p.afterColon = next + 1
		} else if key.end > key.body && r.at(key.end-1) == ':' {
			// The parser takes the colon of {a:} for part of the key.
			key.text, key.end = strings.TrimSuffix(key.text, ":"), key.end-1
		}
		if isBlank(source.Content[i+1]) {
			p.value = &node{line: key.line, start: p.afterColon, body: p.afterColon, end: p.afterColon, size: 1}
		} else {
			p.value = r.convert(source.Content[i+1], depth+1)
		}
		if name := key.resolved().text; !p.merges() {
			if first, repeated := lines[name]; repeated {
				r.fail("%q is given twice, on lines %d and %d; keep one", name, first, key.line)
			}
			lines[name] = key.line
		}
		n.pairs, n.end, n.size = append(n.pairs, p), p.value.end, min(n.size+p.value.size, maxNodes+1)
	}
	r.closeFlow(n, '{')
}

// closeFlow moves the end of n past its closing bracket. The map in [a: b] has none.
func (r *reader) closeFlow(n *node, opening byte) {
	if !n.flow || r.at(n.body) != opening {
		return
	}
	end := r.skipGap(max(n.end, n.body+1))
	if r.at(end) == ',' {
		end = r.skipGap(end + 1)
	}
	n.end = min(end+1, len(r.text))
}
