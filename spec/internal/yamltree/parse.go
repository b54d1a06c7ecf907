package yamltree

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/paddock-run/paddock/spec/yamlscan"
)

// Limits on a file.
const (
	MaxDepth = yamlscan.MaxDepth
	MaxNodes = 1_000_000
)

// A reader turns one file into a tree.
type reader struct {
	file    *File
	report  *Report
	anchors map[string]anchor
	// notUTF8 tells a replaced byte from a U+FFFD that the author typed.
	notUTF8 bool
	// nodes and deepest count an alias as a copy of its anchor.
	nodes, deepest int
	overLimit      bool
}

type anchor struct {
	node          *Node
	nodes, height int
}

// Parse returns the tree of a file, which is a Null node if the file is empty.
// It returns nil after a mistake that leaves nothing to check further.
func Parse(name string, data []byte, report *Report) *Node {
	if len(data) > MaxBytes {
		report.Errorf(StartOf(name), "the file is larger than 4 MiB, which is the limit")
		return nil
	}
	text := DecodeText(data)
	if strings.ContainsRune(text, 0) {
		report.Errorf(StartOf(name), "the file holds NUL bytes, so it is not text; save it as UTF-8")
		return nil
	}
	r := reader{
		file:    NewFile(name, text),
		report:  report,
		anchors: map[string]anchor{},
		notUTF8: !utf8.ValidString(text),
	}
	tokens := yamlscan.Tokens(text)
	if !r.screen(tokens) {
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		r.explainSyntax(syntax)
		return nil
	} else if err != nil {
		report.Errorf(StartOf(name), "invalid YAML: %v", err)
		return nil
	}
	root := r.onlyDocument(file)
	if r.overLimit {
		return nil
	}
	return root
}

func (r *reader) onlyDocument(file *ast.File) *Node {
	var root *Node
	for _, document := range file.Docs {
		if _, isDirective := document.Body.(*ast.DirectiveNode); isDirective || document.Body == nil {
			continue
		}
		if root != nil {
			at := r.position(document.Start)
			r.report.Errorf(at, "a second YAML document starts here, and a file holds only one; remove the ---")
			return nil
		}
		root = r.convert(document.Body, 0)
	}
	if root == nil {
		return &Node{Kind: Null, Position: r.position(nil)}
	}
	return root
}

func (r *reader) position(t *token.Token) Position {
	if t == nil {
		return Position{File: r.file, Line: 1, Column: 1}
	}
	typed, _, _ := strings.Cut(strings.TrimSpace(t.Origin), "\n")
	return Position{File: r.file, Line: max(t.Position.Line, 1), Column: max(t.Position.Column, 1), Width: utf8.RuneCountInString(typed), typed: typed}
}

// count adds to the size of the tree and reports whether it is within limits.
func (r *reader) count(at Position, nodes, depth int) bool {
	r.nodes, r.deepest = r.nodes+nodes, max(r.deepest, depth)
	switch {
	case r.overLimit:
	case r.nodes > MaxNodes:
		r.report.Errorf(at, tooMany)
	case depth > MaxDepth:
		r.report.Errorf(at, "%v", yamlscan.ErrTooDeep)
	default:
		return true
	}
	r.overLimit = true
	return false
}

// convert turns a value that has depth lists and maps around it into a Node.
func (r *reader) convert(source ast.Node, depth int) *Node {
	switch source := source.(type) {
	case *ast.AnchorNode:
		return r.defineAnchor(source, depth)
	case *ast.AliasNode:
		return r.followAlias(source, depth)
	case *ast.TagNode:
		return r.applyTag(source, depth)
	case *ast.MappingKeyNode:
		return r.convert(source.Value, depth)
	case *ast.MappingNode:
		return r.convertMap(source, depth+1)
	case *ast.SequenceNode:
		list := &Node{Kind: List, Position: r.position(source.Start)}
		for i := 0; i < len(source.Values) && r.count(list.Position, 0, depth+1); i++ {
			list.Items = append(list.Items, r.convert(source.Values[i], depth+1))
		}
		r.count(list.Position, 1, depth+1)
		return list
	case nil:
		return &Node{Kind: Null, Position: r.position(nil)}
	}
	return r.convertScalar(source, depth)
}

func (r *reader) convertScalar(source ast.Node, depth int) *Node {
	t := source.GetToken()
	scalar := &Node{Kind: Scalar, Position: r.position(t), Text: t.Value}
	switch source := source.(type) {
	case *ast.LiteralNode:
		scalar.Text = source.Value.Value
	case *ast.NullNode:
		scalar.Kind = Null
		if t.Type == token.ImplicitNullType {
			scalar.Text, scalar.Width, scalar.typed = "", 0, ""
		}
	}
	// Long text counts for more, or aliases could repeat it without bound.
	r.count(scalar.Position, 1+len(scalar.Text)/64, depth)
	if r.notUTF8 && strings.ContainsRune(scalar.Text, utf8.RuneError) {
		r.report.Errorf(scalar.Position, "this text is not valid UTF-8; save the file as UTF-8")
	} else if strings.ContainsRune(scalar.Text, 0) {
		r.report.Errorf(scalar.Position, `this text holds a NUL character; for a backslash and a 0, use single quotes`)
	}
	return scalar
}

func (r *reader) defineAnchor(source *ast.AnchorNode, depth int) *Node {
	nodes, deepest := r.nodes, r.deepest
	r.deepest = depth
	node := r.convert(source.Value, depth)
	r.anchors[source.Name.GetToken().Value] = anchor{node: node, nodes: r.nodes - nodes, height: r.deepest - depth}
	r.deepest = max(r.deepest, deepest)
	return node
}

func (r *reader) followAlias(source *ast.AliasNode, depth int) *Node {
	name, at := source.Value.GetToken().Value, r.position(source.Start)
	at.Width = 1 + utf8.RuneCountInString(name)
	target, defined := r.anchors[name]
	switch {
	case !defined && strings.ContainsAny(name, "*./"):
		r.report.Errorf(at, bareGlob)
	case !defined:
		r.report.Errorf(at, "*%s refers to no anchor; define &%[1]s above it in the same file", name)
	case r.count(at, target.nodes, depth+target.height):
		return target.node
	}
	return &Node{Position: at}
}

func (r *reader) applyTag(source *ast.TagNode, depth int) *Node {
	switch tag := source.Start.Value; tag {
	case "!!str":
		text := *r.convert(source.Value, depth)
		if text.Kind == Null {
			text.Kind = Scalar
		}
		return &text
	case "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge":
		return r.convert(source.Value, depth)
	default:
		r.report.Errorf(r.position(source.Start), "the YAML tag %s is not supported", tag)
		return &Node{Position: r.position(source.Start)}
	}
}

func (r *reader) convertMap(source *ast.MappingNode, depth int) *Node {
	node := &Node{Kind: Map, Position: r.position(source.Start)}
	if !source.IsFlowStyle && len(source.Values) > 0 {
		node.Position = r.position(source.Values[0].Key.GetToken())
	}
	r.count(node.Position, 1, depth)
	var merged []Entry
	keys := make(map[string]Position, len(source.Values))
	for _, pair := range source.Values {
		if r.overLimit {
			break
		}
		if pair.Key.IsMergeKey() {
			merged = append(merged, r.entriesToMerge(r.convert(pair.Value, depth-1))...)
			continue
		}
		key, value := r.convert(pair.Key, depth), r.convert(pair.Value, depth)
		if first, repeated := keys[key.Text]; repeated {
			r.report.Errorf(key.Position, "%q is given twice, first on %s; keep one", key.Text, first.From(key.Position))
			continue
		}
		keys[key.Text] = key.Position
		node.Entries = append(node.Entries, Entry{Key: key.Text, KeyAt: key.Position, Value: value})
	}
	for _, entry := range merged {
		if _, given := keys[entry.Key]; !given {
			keys[entry.Key] = entry.KeyAt
			node.Entries = append(node.Entries, entry)
		}
	}
	return node
}

// entriesToMerge returns what a << key brings in, the winning entries first.
func (r *reader) entriesToMerge(value *Node) []Entry {
	sources := []*Node{value}
	if value.Kind == List {
		sources = value.Items
	}
	var entries []Entry
	for _, source := range sources {
		if source.Kind != Map && source.Kind != Invalid {
			r.report.Errorf(source.Position, "<< merges a map or a list of maps, as in <<: *defaults")
		}
		entries = append(entries, source.Entries...)
	}
	return entries
}
