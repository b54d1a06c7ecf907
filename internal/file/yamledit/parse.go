package yamledit

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/paddock-run/paddock/internal/file/yamlnode"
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
	source, err := onlyDocument(d.text)
	if err != nil {
		return nil, err
	}
	if source == nil {
		d.root = &node{line: 1, start: len(d.text), body: len(d.text), end: len(d.text)}
		return d, nil
	}
	r := reader{document: d, anchors: map[*yamlnode.Node]*node{}}
	d.root = r.convert(source)
	return d, r.err
}

// onlyDocument returns the root of the one document that is not empty, or nil.
func onlyDocument(text string) (*yamlnode.Node, error) {
	roots, err := yamlnode.Parse(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("invalid YAML: %w; %s", err, byHand)
	case len(roots) > 1:
		return nil, fmt.Errorf("a second YAML document starts on line %d, and a file holds only one; remove the ---", roots[1].Line)
	case len(roots) == 1:
		return roots[0], nil
	}
	return nil, nil
}

// A reader makes the nodes that an edit works on, and refuses a file that cannot be edited.
type reader struct {
	*document
	anchors map[*yamlnode.Node]*node
	err     error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *reader) convert(source *yamlnode.Node) *node {
	n := &node{
		line: source.Line, start: source.Start, body: source.Body, end: source.End,
		anchor: source.Anchor, size: 1, flow: source.Style == yamlnode.Flow,
	}
	switch source.Kind {
	case yamlnode.Alias:
		r.convertAlias(source, n)
	case yamlnode.Scalar:
		r.convertScalar(source, n)
	case yamlnode.List:
		n.kind = list
		for _, child := range source.Items {
			item := r.convert(child)
			n.items = append(n.items, item)
			n.enclose(item)
		}
	case yamlnode.Map:
		r.convertMap(source, n)
	}
	if n.size > maxNodes {
		r.fail("the file has more than 1,000,000 nodes once its aliases are expanded, which is the limit")
	}
	if n.anchor != "" {
		r.anchors[source], r.anchored = n, append(r.anchored, n)
	}
	return n
}

func (r *reader) convertAlias(source *yamlnode.Node, n *node) {
	target := r.anchors[source.Target]
	if target == nil {
		r.fail("*%s on line %d is inside its own anchor; %s", source.Value, n.line, byHand)
		return
	}
	n.kind, n.text, n.target, n.size = alias, source.Value, target, target.size
	target.lastUse = n.start
}

func (r *reader) convertScalar(source *yamlnode.Node, n *node) {
	n.kind, n.text, n.tag = scalar, source.Value, source.Tag
	if n.tag == yamlnode.NullTag {
		n.kind = null
	}
	if source.Style == yamlnode.Block {
		n.end = r.blockScalarEnd(n.body, n.end, n.text)
	}
}

func (r *reader) convertMap(source *yamlnode.Node, n *node) {
	n.kind = mapping
	lines := make(map[string]int, len(source.Pairs))
	for _, entry := range source.Pairs {
		key := r.convert(entry.Key)
		p := &pair{key: key, value: r.convert(entry.Value), afterColon: key.end}
		if r.err != nil {
			return
		}
		if next := r.skipGap(key.end); r.at(next) == ':' {
			p.afterColon = next + 1
		}
		if name := key.resolved().text; !p.merges() {
			if first, repeated := lines[name]; repeated {
				r.fail("%q is given twice, on lines %d and %d; keep one", name, first, key.line)
			}
			lines[name] = key.line
		}
		n.pairs = append(n.pairs, p)
		n.enclose(p.value)
	}
}

// enclose counts a child into n. A block scalar can end after the last text of its parent.
func (n *node) enclose(child *node) {
	n.end, n.size = max(n.end, child.end), min(n.size+child.size, maxNodes+1)
}
