package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// The values of Diagnostic.Severity.
const (
	SeverityError   = "error"
	SeverityWarning = "warning"
	// SeverityHint is given only under Options.Hints.
	SeverityHint = "hint"
)

// excerptWidth bounds the source that is shown, as a whole file can be one line.
const excerptWidth = 160

// A Diagnostic is one mistake, or likely mistake, in a file.
type Diagnostic struct {
	// File is the name as it was given to Load or Parse.
	File string `json:"file"`
	// Line and Column count from 1, and Column counts characters.
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	// Source is the line's text. It is empty when there is none to show.
	Source string `json:"-"`
	// Width is the number of characters to underline.
	Width int `json:"-"`
}

// Diagnostics are in the order of the file.
type Diagnostics []Diagnostic

// HasErrors reports whether there is more than warnings.
func (ds Diagnostics) HasErrors() bool {
	return slices.ContainsFunc(ds, func(d Diagnostic) bool { return d.Severity == SeverityError })
}

// Error renders the diagnostics as a compiler does: position and message, the
// source line, and a caret under the mistake. There is no final newline.
func (ds Diagnostics) Error() string {
	var lines []string
	for _, d := range ds {
		label := ""
		if d.Severity == SeverityWarning || d.Severity == SeverityHint {
			label = d.Severity + ": "
		}
		lines = append(lines, fmt.Sprintf("%s:%d:%d: %s%s", d.File, d.Line, d.Column, label, d.Message))
		if d.Source != "" {
			lines = append(lines, d.excerpt())
		}
	}
	return strings.Join(lines, "\n")
}

func (d Diagnostic) excerpt() string {
	source := []rune(strings.Map(blankControl, d.Source))
	start := min(max(d.Column-1, 0), len(source))
	if start > excerptWidth {
		source, start = append([]rune("…"), source[start-excerptWidth/2:]...), excerptWidth/2+1
	}
	if len(source) > start+excerptWidth {
		source = append(source[:start+excerptWidth], '…')
	}
	indent := displaywidth.String(string(source[:start]))
	width := displaywidth.String(string(source[start:min(start+max(d.Width, 0), len(source))]))
	gutter := fmt.Sprintf("%5d", d.Line)
	return fmt.Sprintf("%s | %s\n%*s | %*s%s", gutter, string(source), len(gutter), "", indent, "", strings.Repeat("^", max(width, 1)))
}

// blankControl keeps tabs from shifting the caret, and escapes off the terminal.
func blankControl(r rune) rune {
	if r < ' ' || (r >= 0x7f && r < 0xa0) {
		return ' '
	}
	return r
}
