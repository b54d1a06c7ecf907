package yamlnode

import (
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/token"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

var (
	// The lexer takes 1e3 for text, and other readers do not.
	exponent = lazy.Regexp(`^[-+]?(\.\d+|\d[\d_]*(\.[\d_]*)?)([eE][-+]?\d+)?$`)
	date     = lazy.Regexp(`^\d{4}-\d\d?-\d\d?($|[Tt ]+\d\d?:)`)
)

// plainTag returns the type of a scalar that has no quotes.
func plainTag(text string) string {
	switch token.New(text, text, nil).Type {
	case token.NullType:
		return NullTag
	case token.BoolType:
		return BoolTag
	case token.IntegerType, token.BinaryIntegerType, token.OctetIntegerType, token.HexIntegerType:
		return IntTag
	case token.FloatType, token.InfinityType, token.NanType:
		return FloatTag
	}
	if text != "" && strings.Contains("+-.0123456789", text[:1]) && exponent().MatchString(text) {
		return FloatTag
	}
	return StringTag
}

// Typed returns a scalar as the bool, int or float64 that its tag names, or else as text.
func (n *Node) Typed() any {
	digits := strings.ReplaceAll(n.Value, "_", "")
	if truth, err := strconv.ParseBool(n.Value); n.Tag == BoolTag && err == nil {
		return truth
	}
	if number, err := strconv.ParseInt(digits, 0, 0); n.Tag == IntTag && err == nil {
		return int(number)
	}
	if number, err := strconv.ParseFloat(digits, 64); (n.Tag == IntTag || n.Tag == FloatTag) && err == nil {
		return number
	}
	return n.Value
}

// LooksTyped reports whether a YAML reader would take text without quotes for something other than a string.
func LooksTyped(text string) bool {
	return text == "" || plainTag(text) != StringTag || date().MatchString(text)
}

// FitsPlain reports whether printable text reads back as the same string without quotes.
func FitsPlain(text string, inFlow bool) bool {
	switch {
	case LooksTyped(text), text == "-", strings.ContainsAny(text[:1], " ?:,[]{}#&*!|>'\"%@`"),
		strings.HasPrefix(text, "- "), strings.HasPrefix(text, "---"), strings.HasPrefix(text, "..."),
		strings.HasSuffix(text, " "), strings.HasSuffix(text, ":"), strings.HasSuffix(text, "<<"),
		strings.Contains(text, ": "), strings.Contains(text, " #"),
		// Inside braces, some readers end a value at any colon or question mark.
		inFlow && strings.ContainsAny(text, ",[]{}?:"):
		return false
	}
	return true
}
