package yamlscan

import (
	"errors"

	"github.com/goccy/go-yaml/token"
)

// MaxDepth is how many lists and maps may be around a value.
const MaxDepth = 64

// maxEntries bounds one list or map, on which the parser and CUE take quadratic time.
const maxEntries = 10_000

// The limits that a Nesting enforces.
var (
	ErrTooDeep = errors.New("the file is nested more than 64 levels deep, which is the limit")
	ErrTooWide = errors.New("this list or map has more than 10,000 entries, which is the limit; a project has at most 5,000 resources")
)

// A collection is a list or map that is still open.
type collection struct {
	column, entries int
}

// A Nesting follows the lists and maps around a token, indented and then bracketed, to refuse
// before parsing what would take the parser too long. The zero value is ready to use.
type Nesting struct {
	blocks, flows []collection
}

// Add takes in the next token. It returns ErrTooDeep or ErrTooWide if that is past a limit.
func (n *Nesting) Add(t *token.Token) error {
	switch entries := n.advance(t); {
	case len(n.blocks)+len(n.flows) > MaxDepth:
		return ErrTooDeep
	case entries > maxEntries:
		return ErrTooWide
	}
	return nil
}

// InFlow reports whether a [ or { is open.
func (n *Nesting) InFlow() bool { return len(n.flows) > 0 }

// advance takes in a token and returns the size of the collection it adds to.
func (n *Nesting) advance(t *token.Token) int {
	switch inFlow := len(n.flows) > 0; {
	case t.Type == token.MappingStartType, t.Type == token.SequenceStartType:
		n.flows = append(n.flows, collection{})
	case inFlow && (t.Type == token.MappingEndType || t.Type == token.SequenceEndType):
		n.flows = n.flows[:len(n.flows)-1]
	case inFlow && t.Type == token.CollectEntryType:
		n.flows[len(n.flows)-1].entries++
		return n.flows[len(n.flows)-1].entries
	case t.Type == token.SequenceEntryType, t.Type == token.MappingKeyType:
		// A list may stand in the same column as the key that holds it.
		return n.addToBlock(2*t.Position.Column + 1)
	case !inFlow && t.Type == token.MappingValueType && t.Prev != nil:
		return n.addToBlock(2 * t.Prev.Position.Column)
	}
	return 0
}

func (n *Nesting) addToBlock(column int) int {
	for len(n.blocks) > 0 && n.blocks[len(n.blocks)-1].column > column {
		n.blocks = n.blocks[:len(n.blocks)-1]
	}
	if len(n.blocks) == 0 || n.blocks[len(n.blocks)-1].column < column {
		n.blocks = append(n.blocks, collection{column: column})
	}
	n.blocks[len(n.blocks)-1].entries++
	return n.blocks[len(n.blocks)-1].entries
}
