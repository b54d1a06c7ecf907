//go:build unix

package render

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/paddock-run/paddock/internal/dbtools"
)

// ServerMessage shows an error or a notice, with a caret in the SQL if it has a position.
func ServerMessage(message dbtools.ServerMessage, sql string) string {
	text := Foreign(message.Message)
	if message.Code != "00000" {
		text += " (SQLSTATE " + message.Code + ")"
	}
	if message.Position != nil && sql != "" {
		text += "\n" + caret([]rune(sql), *message.Position-1)
	}
	add := func(label string, part *string) {
		if part != nil {
			text += "\n" + label + ": " + Foreign(*part)
		}
	}
	add("detail", message.Detail)
	add("hint", message.Hint)
	if message.Severity != "NOTICE" {
		add("context", message.Context)
	}
	return text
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
