// Package registry takes a plugin to Paseo's registry: it finds what a reviewer
// would send back, fills in the submission form, and updates a listing.
package registry

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The levels of a Finding.
const (
	Error = "error"
	Warn  = "warn"
	OK    = "ok"
)

// A Finding is one thing that Precheck saw.
type Finding struct {
	Level   string `json:"level"`
	Area    string `json:"area"`
	Message string `json:"message"`
}

// Findings are in the order in which they were made.
type Findings []Finding

func (f *Findings) add(level, area, format string, args ...any) {
	*f = append(*f, Finding{level, area, fmt.Sprintf(format, args...)})
}

// At returns the findings of one level.
func (f Findings) At(level string) Findings {
	return slices.DeleteFunc(slices.Clone(f), func(finding Finding) bool { return finding.Level != level })
}

// Rows has a line for each finding.
func (f Findings) Rows() string {
	marks := map[string]string{Error: "FAIL", Warn: "WARN", OK: "OK"}
	var text strings.Builder
	for _, finding := range f {
		fmt.Fprintf(&text, "%-4s  %-9s %s\n", marks[finding.Level], finding.Area, strings.Map(printable, finding.Message))
	}
	return text.String()
}

// String is Rows, and the counts.
func (f Findings) String() string {
	errors := "no errors"
	if n := len(f.At(Error)); n > 0 {
		errors = fmt.Sprintf("%d error(s)", n)
	}
	return fmt.Sprintf("%s\n%s, %d warning(s)\n", f.Rows(), errors, len(f.At(Warn)))
}

// printable keeps a plugin's text from acting on the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return unicode.ReplacementChar
	}
	return r
}
