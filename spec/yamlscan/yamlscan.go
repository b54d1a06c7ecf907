// Package yamlscan splits YAML into the tokens of goccy/go-yaml, and corrects what that lexer gets
// wrong. The loader and the tools that edit or import a file share it, so they read text alike.
package yamlscan

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// The lexer misreads a colon or a tab inside a value, so it is given these in their place.
// They are noncharacters, which Unicode reserves for such private use.
const (
	hiddenColon = "\ufdd0"
	hiddenTab   = "\ufdd1"
)

// Tokens returns the tokens of a text that has \n line ends and no byte order mark.
func Tokens(text string) token.Tokens {
	// The lexer drops some last tokens of a text with no final newline.
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	tokens := tokenize(text)
	if !slices.ContainsFunc(tokens, losesTab) {
		return tokens
	}
	tokens = tokenize(hideTabs(text))
	restore(tokens, hiddenTab, "\t")
	return tokens
}

// tokenize keeps the lexer from taking the colon of {needs: [db:up]} for that of a key.
func tokenize(text string) token.Tokens {
	var hidden strings.Builder
	hidden.Grow(len(text))
	for i := range len(text) {
		if isInnerColon(text, i) {
			hidden.WriteString(hiddenColon)
		} else {
			hidden.WriteByte(text[i])
		}
	}
	tokens := lexer.Tokenize(hidden.String())
	restore(tokens, hiddenColon, ":")
	return tokens
}

func restore(tokens token.Tokens, hidden, typed string) {
	for _, t := range tokens {
		t.Value, t.Origin = strings.ReplaceAll(t.Value, hidden, typed), strings.ReplaceAll(t.Origin, hidden, typed)
	}
}

// isInnerColon reports whether text[i] is a colon that YAML never takes for the end of a key.
func isInnerColon(text string, i int) bool {
	return text[i] == ':' && !strings.ContainsRune(" \t\r\n,[]{}", rune(text[i+1])) &&
		!strings.ContainsAny(lastByte(strings.TrimRight(text[:i], " \t")), `"']}`) // as in JSON's "a":1
}

func lastByte(text string) string { return text[max(len(text)-1, 0):] }

// losesTab reports whether the lexer has misread a token for a tab inside it:
// it drops one from plain text, and overruns the end of double-quoted text.
func losesTab(t *token.Token) bool {
	if isBlockText(t) || (t.Type != token.StringType && t.Type != token.DoubleQuoteType) {
		return false
	}
	for line := range strings.Lines(t.Origin) {
		if strings.Contains(strings.TrimSpace(line), "\t") {
			return true
		}
	}
	return false
}

// isBlockText reports whether a token holds the lines of a | or > block.
func isBlockText(t *token.Token) bool {
	if t.PreviousType() == token.CommentType {
		t = t.Prev
	}
	return t.PreviousType() == token.LiteralType || t.PreviousType() == token.FoldedType
}

// hideTabs hides the tabs inside plain and double-quoted values, and leaves those between tokens.
func hideTabs(text string) string {
	// With spaces for those tabs the lexer finds the values, at the same offsets.
	spaced := replaceInnerTabs(text, " ")
	tokens := tokenize(spaced)
	spans := Locate(spaced, tokens)
	var hidden strings.Builder
	done := 0
	for _, t := range tokens {
		span, found := spans[t]
		if !found {
			break
		}
		// A tab between tokens stays a space, as the lexer is wrong about some of those too.
		hidden.WriteString(spaced[done:span.Start])
		value := text[span.Start:span.End]
		if !isBlockText(t) && t.Type != token.SingleQuoteType {
			value = replaceInnerTabs(value, hiddenTab)
		}
		if t.Type == token.DoubleQuoteType {
			// A backslash may escape a tab.
			value = strings.NewReplacer(`\\`, `\\`, `\`+hiddenTab, `\t`).Replace(value)
		}
		hidden.WriteString(value)
		done = span.End
	}
	return hidden.String() + spaced[done:]
}

// replaceInnerTabs replaces each tab that has text before and after it on its line.
func replaceInnerTabs(text, with string) string {
	var replaced strings.Builder
	for line := range strings.Lines(text) {
		inner := strings.Trim(line, " \t\n")
		replaced.WriteString(strings.Replace(line, inner, strings.ReplaceAll(inner, "\t", with), 1))
	}
	return replaced.String()
}
