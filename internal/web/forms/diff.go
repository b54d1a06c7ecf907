package forms

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// A Line is one of a diff.
type Line struct {
	// Mark is "+", "-", " " for context, or "@" where lines are skipped.
	Mark string `json:"mark"`
	// Number counts in the old text for a removed line, and else in the new.
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// diffOf compares the real texts, so that a changed password shows as a changed line, and quotes the screened ones.
func diffOf(before, after *screen) []Line {
	lines := []Line{}
	var old, next int
	for line := range strings.Lines(string(diff.Diff("", []byte(before.text), "", []byte(after.text)))) {
		var count int
		switch mark := line[:1]; {
		case mark == "@":
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d", &old, &count, &next)
			if len(lines) > 0 {
				lines = append(lines, Line{Mark: mark})
			}
		case old+next == 0: // The header.
		case mark == "-":
			lines, old = append(lines, Line{mark, old, before.line(old)}), old+1
		case mark == "+":
			lines, next = append(lines, Line{mark, next, after.line(next)}), next+1
		case mark == " ":
			lines, old, next = append(lines, Line{mark, next, after.line(next)}), old+1, next+1
		}
	}
	return lines
}
