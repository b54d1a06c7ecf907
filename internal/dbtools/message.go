//go:build unix

package dbtools

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/paddock-run/paddock/internal/base/display"
)

// A Wording is a ServerMessage as text, in the parts that a page lays out differently.
type Wording struct {
	Headline string `json:"headline"`
	// Caret is the line of SQL at fault, and under it a caret. It is empty without a position.
	Caret string `json:"caret"`
	// Notes holds the detail, the hint and the context, each on its own line.
	Notes string `json:"notes"`
}

func (w Wording) String() string {
	text := w.Headline
	for _, part := range []string{w.Caret, w.Notes} {
		if part != "" {
			text += "\n" + part
		}
	}
	return text
}

// Word words an error or a notice. The SQL that caused it may be empty.
func (m ServerMessage) Word(sql string) Wording {
	wording := Wording{Headline: display.Foreign(m.Message)}
	if m.Code != "00000" {
		wording.Headline += " (SQLSTATE " + m.Code + ")"
	}
	if m.Position != nil && sql != "" {
		wording.Caret = caret([]rune(sql), *m.Position-1)
	}
	var notes []string
	add := func(label string, part *string) {
		if part != nil {
			notes = append(notes, label+": "+display.Foreign(*part))
		}
	}
	add("detail", m.Detail)
	add("hint", m.Hint)
	if m.Severity != "NOTICE" {
		add("context", m.Context)
	}
	wording.Notes = strings.Join(notes, "\n")
	return wording
}

// caretReach is how much of a long line is shown on each side.
const caretReach = 60

func caret(sql []rune, at int) string {
	at = max(0, min(at, len(sql)))
	start, end := at, at
	for start > 0 && sql[start-1] != '\n' && at-start < caretReach {
		start--
	}
	for end < len(sql) && sql[end] != '\n' && end-at < caretReach {
		end++
	}
	blank := func(part []rune) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, string(part))
	}
	before := fmt.Sprintf("  line %d: %s", strings.Count(string(sql[:at]), "\n")+1, blank(sql[start:at]))
	return before + blank(sql[at:end]) + "\n" + strings.Repeat(" ", ansi.StringWidth(before)) + "^"
}
