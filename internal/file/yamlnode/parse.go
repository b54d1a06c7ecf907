package yamlnode

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"github.com/paddock-run/paddock/spec/yamlscan"
)

// Parse returns the root of each document in a UTF-8 text, leaving out the empty ones.
// A key may be given twice. An error names the line.
func Parse(text string) ([]*Node, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not valid UTF-8; save the file as UTF-8")
	}
	unmarked := strings.TrimPrefix(text, "\ufeff")
	tokens := yamlscan.Tokens(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(unmarked))
	var nesting yamlscan.Nesting
	for _, t := range tokens {
		if err := nesting.Add(t); err != nil {
			return nil, fmt.Errorf("line %d: %w", t.Position.Line, err)
		}
	}
	r := &reader{
		spans: yamlscan.Locate(unmarked, tokens), shift: len(text) - len(unmarked),
		lineStarts: lineStarts(text), anchors: map[string]*Node{},
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		// The whole error quotes the lines around the mistake, which may hold a password.
		return nil, fmt.Errorf("line %d: %s", syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return nil, err
	}
	if located := len(r.spans); located < len(tokens) {
		return nil, fmt.Errorf("line %d: cannot tell where this value ends; put it in quotes", tokens[located].Position.Line)
	}
	var roots []*Node
	for _, document := range file.Docs {
		if _, isDirective := document.Body.(*ast.DirectiveNode); !isDirective && document.Body != nil {
			roots = append(roots, r.read(document.Body))
		}
	}
	return slices.DeleteFunc(roots, (*Node).IsBlank), r.err
}

func lineStarts(text string) []int {
	starts := []int{0}
	for i := range len(text) {
		if text[i] == '\n' {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// A reader turns the parser's tree into nodes, in the order of the text.
type reader struct {
	spans map[*token.Token]yamlscan.Span
	// shift is the length of the byte order mark, which spans leave out.
	shift      int
	lineStarts []int
	anchors    map[string]*Node
	// end is that of the last token passed.
	end int
	// flows counts the brackets that are open.
	flows int
	err   error
}

// pass moves over a token and returns its start. One that the parser made up, such as the null in
// "key:", takes no room.
func (r *reader) pass(t *token.Token) int {
	span, written := r.spans[t]
	if !written {
		return r.end
	}
	r.end = max(r.end, span.End+r.shift)
	return span.Start + r.shift
}

func (r *reader) lineOf(offset int) int {
	line, _ := slices.BinarySearch(r.lineStarts, offset+1)
	return line
}

func (r *reader) read(source ast.Node) *Node {
	n := &Node{Start: -1}
	body := r.readProperties(source, n)
	switch body := body.(type) {
	case *ast.MappingNode:
		r.readMap(body, n)
	case *ast.SequenceNode:
		r.readList(body, n)
	case *ast.AliasNode:
		r.readAlias(body, n)
	default:
		r.readScalar(body, n)
	}
	if n.Start < 0 {
		n.Start = n.Body
	}
	n.Line, n.End = r.lineOf(n.Start), r.end
	return n
}

// readProperties takes the anchor and the tag of a value, and returns the value itself.
func (r *reader) readProperties(source ast.Node, n *Node) ast.Node {
	for {
		var start int
		switch property := source.(type) {
		case *ast.MappingKeyNode:
			r.pass(property.Start)
			source = property.Value
			continue
		case *ast.AnchorNode:
			start, source = r.pass(property.Start), property.Value
			r.pass(property.Name.GetToken())
			n.Anchor = property.Name.GetToken().Value
			r.anchors[n.Anchor] = n
		case *ast.TagNode:
			start, source = r.pass(property.Start), property.Value
			n.Tag = property.Start.Value
		default:
			return source
		}
		if n.Start < 0 {
			n.Start = start
		}
	}
}

func (r *reader) readAlias(source *ast.AliasNode, n *Node) {
	n.Kind, n.Body, n.Value = Alias, r.pass(source.Start), source.Value.GetToken().Value
	r.pass(source.Value.GetToken())
	n.Target = r.anchors[n.Value]
	if (n.Target == nil || n.Anchor != "") && r.err == nil {
		r.err = fmt.Errorf("line %d: *%s refers to no anchor; define it above, or put the value in quotes", r.lineOf(n.Body), n.Value)
	}
}

func (r *reader) readScalar(source ast.Node, n *Node) {
	var t *token.Token
	if source != nil {
		t = source.GetToken()
	}
	_, written := r.spans[t]
	n.Body = r.pass(t)
	tag := StringTag
	switch block, isBlock := source.(*ast.LiteralNode); {
	case !written:
		tag = NullTag
	case isBlock:
		n.Style, n.Value = Block, block.Value.Value
		if strings.Trim(n.Value, " \t\n") != "" {
			r.pass(block.Value.GetToken())
		}
	case t.Type == token.SingleQuoteType, t.Type == token.DoubleQuoteType:
		n.Style, n.Value = Quoted, t.Value
	case t.Type == token.MergeKeyType:
		n.Value, tag = t.Value, MergeTag
	default:
		n.Value, tag = t.Value, plainTag(t.Value)
	}
	if n.Tag == "" {
		n.Tag = tag
	}
}

func (r *reader) readList(source *ast.SequenceNode, n *Node) {
	n.Kind, n.Body = List, r.pass(source.Start)
	if source.IsFlowStyle {
		n.Style = Flow
		r.flows++
	}
	for i, item := range source.Values {
		if !source.IsFlowStyle {
			r.pass(source.Entries[i].Start)
		}
		n.Items = append(n.Items, r.read(item))
	}
	if source.IsFlowStyle {
		r.flows--
		r.pass(source.End)
	}
}

func (r *reader) readMap(source *ast.MappingNode, n *Node) {
	n.Kind = Map
	// An indented map has no braces, and neither has the one in [a: b].
	hasBraces := source.Start.Type == token.MappingStartType
	if hasBraces {
		n.Body = r.pass(source.Start)
		r.flows++
	}
	if r.flows > 0 {
		n.Style = Flow
	}
	for _, pair := range source.Values {
		key := r.read(pair.Key)
		if pair.Start != nil && pair.Start.Type == token.MappingValueType {
			r.pass(pair.Start)
		}
		n.Pairs = append(n.Pairs, Pair{key, r.read(pair.Value)})
	}
	if hasBraces {
		r.flows--
		r.pass(source.End)
	} else if first, isExplicit := source.Values[0].Key.(*ast.MappingKeyNode); isExplicit {
		n.Body = r.pass(first.Start)
	} else {
		n.Body = n.Pairs[0].Key.Start
	}
}
