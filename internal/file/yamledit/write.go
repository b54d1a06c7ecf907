package yamledit

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

// shortList is the most bytes that a new list takes on one line.
const shortList = 72

// A style is how the file lays out blocks.
type style struct {
	step     int  // how far a map is indented under its key
	listStep int  // the same for a list, where it may be 0
	literals bool // text with newlines may be a | block
}

// A habit is how the value that is being replaced was written.
type habit struct {
	kind  kind
	flow  bool
	quote byte
}

func (d *document) habitOf(p *pair) habit {
	if len(p.value.items)+len(p.value.pairs) == 0 {
		return habit{quote: d.at(p.value.body)}
	}
	return habit{kind: p.value.kind, flow: p.value.flow}
}

// styleAt takes the indentation from the blocks nearest to a place.
func (d *document) styleAt(at place, literals bool) style {
	s := style{step: 2, literals: literals}
	if step, found := d.nearestStep(at, mapping); found {
		s.step = step
	}
	s.listStep = s.step
	if step, found := d.nearestStep(at, list); found {
		s.listStep = step
	}
	return s
}

func (d *document) nearestStep(at place, of kind) (int, bool) {
	for ; !at.isRoot(); at = at.parent() {
		if step, found := d.stepIn([]*pair{at.last()}, of); found {
			return step, true
		}
	}
	return d.stepIn(d.root.pairs, of)
}

func (d *document) stepIn(pairs []*pair, of kind) (int, bool) {
	for _, p := range slices.Backward(pairs) {
		if !p.value.isBlock() {
			continue
		}
		if p.value.kind == of {
			return max(d.indentOf(p.value.body)-d.indentOf(p.key.start), 0), true
		}
		if step, found := d.stepIn(p.value.pairs, of); found {
			return step, true
		}
	}
	return 0, false
}

// entries writes a map as whole lines.
func (s style) entries(n *node, indent int) string {
	var out strings.Builder
	for _, p := range n.pairs {
		head, lines := s.value(p.value, indent, habit{})
		if head != "" {
			head = " " + head
		}
		out.WriteString(strings.Repeat(" ", indent) + inline(p.key, false, 0) + ":" + head + "\n" + lines)
	}
	return out.String()
}

func (s style) items(n *node, indent int) string {
	var out strings.Builder
	for _, item := range n.items {
		out.WriteString(strings.Repeat(" ", indent) + "- ")
		if len(item.pairs) > 0 {
			out.WriteString(s.entries(item, indent+2)[indent+2:])
		} else {
			out.WriteString(inline(item, false, 0) + "\n")
		}
	}
	return out.String()
}

// value writes what follows a key at indent: the rest of its line, and whole lines below.
func (s style) value(n *node, indent int, was habit) (head, lines string) {
	switch kept := was.kind == n.kind; {
	case kept && was.flow:
	case len(n.pairs) > 0:
		return "", s.entries(n, indent+s.step)
	case len(n.items) > 0 && (kept || !isShort(n)):
		return "", s.items(n, indent+s.listStep)
	case s.literals && fitsLiteral(n.text):
		return literal(n.text, indent+s.step)
	}
	return inline(n, false, was.quote), ""
}

func isShort(n *node) bool {
	nested := slices.ContainsFunc(n.items, func(item *node) bool { return item.kind == list || item.kind == mapping })
	return !nested && len(inline(n, false, 0)) <= shortList
}

// fitsLiteral reports whether text has several lines, and no white space that a | block would hide.
func fitsLiteral(text string) bool {
	return strings.Contains(text, "\n") && !isSpace(text[0]) && !strings.HasSuffix(text, "\n\n") &&
		!strings.Contains(text+"\n", " \n") && !strings.Contains(text+"\n", "\t\n") &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) })
}

func literal(text string, indent int) (head, lines string) {
	head = "|"
	if !strings.HasSuffix(text, "\n") {
		head, text = "|-", text+"\n"
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(strings.Repeat(" ", indent))
		}
		out.WriteString(line)
	}
	return head, out.String()
}

// inline writes a value on one line. A string that needs quotes gets single ones if quote is one.
func inline(n *node, inFlow bool, quote byte) string {
	var parts []string
	switch {
	case n.kind == null:
		return "null"
	case n.kind == list:
		for _, item := range n.items {
			parts = append(parts, inline(item, true, 0))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.kind == mapping:
		for _, p := range n.pairs {
			parts = append(parts, inlinePair(p))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case n.tag == yamlnode.StringTag:
		return inlineText(n.text, inFlow, quote)
	}
	return n.text
}

func inlinePair(p *pair) string { return inline(p.key, true, 0) + ": " + inline(p.value, true, 0) }

func inlineText(text string, inFlow bool, quote byte) string {
	switch {
	case strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
	case yamlnode.FitsPlain(text, inFlow):
		return text
	case quote == '\'', strings.ContainsAny(text, `"\`) && !strings.Contains(text, "'"):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	// Each of Go's escapes means the same in YAML.
	return strconv.Quote(text)
}
