// Package render turns plans, statuses and logs into text for people.
package render

import (
	"os"

	"github.com/charmbracelet/x/ansi"
	"github.com/paddock-run/paddock/reconcile"
	"golang.org/x/term"
)

// A Style colours text, or leaves it alone.
type Style struct{ enabled bool }

// StyleFor colours only on a terminal, and never under NO_COLOR.
func StyleFor(file *os.File) Style {
	return Style{term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Colours reports whether the style colours text.
func (s Style) Colours() bool { return s.enabled }

var (
	plain  = ansi.Style{}
	bold   = ansi.Style{}.Bold()
	faint  = ansi.Style{}.Faint()
	red    = ansi.Style{}.ForegroundColor(ansi.Red)
	green  = ansi.Style{}.ForegroundColor(ansi.Green)
	yellow = ansi.Style{}.ForegroundColor(ansi.Yellow)
	cyan   = ansi.Style{}.ForegroundColor(ansi.Cyan)
)

func (s Style) paint(look ansi.Style, text string) string {
	if !s.enabled || text == "" || len(look) == 0 {
		return text
	}
	return look.Styled(text)
}

// Warning returns a line that warns.
func (s Style) Warning(text string) string { return s.paint(yellow, "warning:") + " " + text + "\n" }

func lookOf(state reconcile.State) ansi.Style {
	switch state {
	case reconcile.Ready, reconcile.Done:
		return green
	case reconcile.Crashed, reconcile.Blocked, reconcile.Unhealthy:
		return red
	case reconcile.Starting, reconcile.Stopping:
		return yellow
	default:
		return faint
	}
}

func (s Style) header(names ...string) []string {
	for i, name := range names {
		names[i] = s.paint(faint, name)
	}
	return names
}
