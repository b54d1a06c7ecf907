// Package yamlnode reads YAML as it is written, for the tools that edit, show or import a file.
// Aliases and merge keys are not expanded, and each node knows its bytes in the text.
package yamlnode

// A Kind says which fields of a Node are set.
type Kind int

// The kinds of node. A null is a Scalar with the tag NullTag.
const (
	Scalar Kind = iota
	List
	Map
	Alias
)

// A Style is how a value is spelled.
type Style int

// The styles. A list or map is Plain when it is indented.
const (
	Plain Style = iota
	// Quoted is text in single or double quotes.
	Quoted
	// Block is text after | or >.
	Block
	// Flow is a list or map in brackets.
	Flow
)

// The tags that a scalar gets when none is written.
const (
	StringTag = "!!str"
	NullTag   = "!!null"
	BoolTag   = "!!bool"
	IntTag    = "!!int"
	FloatTag  = "!!float"
	MergeTag  = "!!merge"
)

// A Node is one value.
type Node struct {
	Kind  Kind
	Style Style
	// Value is a scalar as typed, less quotes and escapes, or the name in an alias.
	Value       string
	Tag, Anchor string
	Items       []*Node
	Pairs       []Pair
	// Target is the node that an alias stands for. It may be one that holds the alias.
	Target *Node

	// Line is that of Start, counted from 1.
	Line int
	// Start is the offset of the anchor or tag, and Body of what follows those.
	// End is just past the last character that is not white space or a comment.
	Start, Body, End int
}

// A Pair is one entry of a map.
type Pair struct{ Key, Value *Node }

// Resolved returns the target of an alias, and any other node itself.
func (n *Node) Resolved() *Node {
	if n.Kind == Alias {
		return n.Target
	}
	return n
}

// IsBlank reports whether nothing at all is written for the value, as in "key:".
func (n *Node) IsBlank() bool { return n.Start == n.End }
