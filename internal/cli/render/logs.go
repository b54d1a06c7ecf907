//go:build unix

package render

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/paddock-run/paddock/runtime/logs"
)

// Red is left for failures.
var prefixColours = []ansi.BasicColor{
	ansi.Cyan, ansi.Magenta, ansi.Blue, ansi.Yellow, ansi.Green,
	ansi.BrightCyan, ansi.BrightMagenta, ansi.BrightBlue, ansi.BrightYellow, ansi.BrightGreen,
}

// A LogFormat puts each line after the id of its resource, in that resource's colour.
type LogFormat struct {
	Style Style
	// Bare leaves the ids out, and Times puts the time first.
	Bare, Times bool
	// NoNotes leaves out paddock's own lines, for a command that tells of restarts itself.
	NoNotes bool

	width   int
	colours map[string]ansi.Style
}

// Expect makes room for ids that are yet to print.
func (f *LogFormat) Expect(ids ...string) {
	if f.colours == nil {
		f.colours = map[string]ansi.Style{}
	}
	for _, id := range ids {
		if _, known := f.colours[id]; !known {
			f.colours[id] = plain.ForegroundColor(prefixColours[len(f.colours)%len(prefixColours)])
			f.width = max(f.width, len(id))
		}
	}
}

// Lines returns the text of a batch.
func (f *LogFormat) Lines(entries []logs.Entry) string {
	for _, entry := range entries {
		f.Expect(entry.ID)
	}
	var text strings.Builder
	for _, entry := range entries {
		if entry.Note && f.NoNotes {
			continue
		}
		if f.Times && !entry.Dropped {
			text.WriteString(f.Style.paint(faint, entry.Time.Local().Format("2006-01-02 15:04:05.000")) + " ")
		}
		if !f.Bare {
			text.WriteString(f.Style.paint(f.colours[entry.ID], entry.ID+strings.Repeat(" ", f.width-len(entry.ID))+" |") + " ")
		}
		text.WriteString(f.message(entry))
		text.WriteByte('\n')
	}
	return text.String()
}

func (f *LogFormat) message(entry logs.Entry) string {
	switch {
	case entry.Dropped:
		return f.Style.paint(faint, "(some lines were rotated away before they could be read)")
	case entry.Note:
		return f.Style.paint(faint, WithoutControls(entry.Message))
	case entry.Styled != "" && f.Style.enabled:
		// Its escape sequences are the log's own, and only colour.
		return strings.Map(func(r rune) rune {
			if r == ansi.ESC {
				return r
			}
			return dropControl(r)
		}, entry.Styled)
	default:
		return WithoutControls(entry.Message)
	}
}

// WithoutControls drops what a terminal would act on, such as a bell, a shift of character set or an 8-bit escape.
func WithoutControls(line string) string {
	// Most lines are printable ASCII, which is several times quicker to check as bytes.
	for i := range len(line) {
		if line[i] < ' ' || line[i] > '~' {
			return strings.Map(dropControl, line)
		}
	}
	return line
}

func dropControl(r rune) rune {
	if r != '\t' && unicode.IsControl(r) {
		return -1
	}
	return r
}
