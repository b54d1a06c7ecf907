package yamltree

import (
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/token"

	"github.com/paddock-run/paddock/spec/yamlscan"
)

const (
	tooMany   = "the file has more than 1,000,000 nodes once its aliases are expanded, which is the limit"
	tabIndent = "this line is indented with a tab, which YAML does not allow; use spaces"
	bareGlob  = `YAML takes a leading * for an alias; put the pattern in quotes, as in "*.go"`
)

// screen looks at the tokens for what the parser would take too long over, or
// would misread or word badly. It reports whether to go on and parse.
func (r *reader) screen(tokens token.Tokens) bool {
	var nesting yamlscan.Nesting
	passed := true
	for _, t := range tokens {
		switch err := nesting.Add(t); {
		case err != nil:
			r.report.Errorf(r.position(t), "%v", err)
			return false
		case nesting.InFlow() && opensReference(t):
			r.report.Errorf(r.position(t), `a value with ${{ … }} inside [] or {} needs quotes, as in ["${{ db.port }}"]`)
			passed = false
		case t.Type == token.TagType && !strings.HasPrefix(t.Value, "!!"):
			r.report.Errorf(r.position(t), "YAML takes a leading ! for a tag, and paddock has none; put the value in quotes")
			passed = false
		}
	}
	return passed
}

func opensReference(t *token.Token) bool {
	return t.Type == token.StringType &&
		(strings.Contains(t.Value, "${{") || strings.HasSuffix(t.Value, "$") && t.NextType() == token.MappingStartType)
}

// explainSyntax words the parser's error in terms of what the author typed.
func (r *reader) explainSyntax(err yaml.Error) {
	at, message := r.position(err.GetToken()), err.GetMessage()
	says := func(words string) bool { return strings.Contains(message, words) }
	if tab, found := r.tabNear(at); found {
		r.report.Errorf(tab, tabIndent)
		return
	}
	if marker, found := r.conflictMarker(); found {
		r.report.Errorf(marker, "the file has a merge conflict here; resolve it")
		return
	}
	switch t := err.GetToken(); {
	case strings.ContainsRune(at.Source(), '\u00a0'):
		message = "this line holds a no-break space, as text copied from a web page can; retype its spaces"
	case strings.HasPrefix(at.Source(), "```"):
		message = "this line is a Markdown code fence, copied along with the example; remove it and the closing one"
	case t != nil && t.Type == token.AliasType:
		message = bareGlob
	case t != nil && says("mapping value is not allowed") && strings.Contains(strings.TrimSpace(t.Origin), "\n"):
		message = "the next key is indented under this value; line it up with the keys around it"
	case says("mapping value is not allowed"):
		message = `a value that holds ": " needs quotes around all of it`
	case says("value is not allowed in this context"), says("non-map value"), says("unexpected key name"):
		message = `expected "key: value" here, lined up with the keys around it; a value that starts with a quote or bracket must end with it`
	case says("unknown escape"):
		message = `a backslash in double quotes starts an escape; use single quotes, or write \\`
	case says("could not find end character"):
		message = "this quote is never closed"
	case says("reserved character"):
		message += "; put the value in quotes"
	}
	r.report.Errorf(at, "invalid YAML: %s", message)
}

// tabNear finds a tab in the indentation of the failing line or a neighbour,
// as the parser can be a line off.
func (r *reader) tabNear(at Position) (Position, bool) {
	for line := at.Line - 1; line <= at.Line+1; line++ {
		tab := Position{File: r.file, Line: line, Width: 1}
		rest := strings.TrimLeft(tab.Source(), " ")
		if strings.HasPrefix(rest, "\t") && strings.TrimSpace(rest) != "" {
			tab.Column = 1 + len(tab.Source()) - len(rest)
			return tab, true
		}
	}
	return at, false
}

func (r *reader) conflictMarker() (Position, bool) {
	const marker = "<<<<<<<"
	for i, line := range r.file.lines {
		if strings.HasPrefix(line, marker) {
			return Position{File: r.file, Line: i + 1, Column: 1, Width: len(marker)}, true
		}
	}
	return Position{}, false
}
