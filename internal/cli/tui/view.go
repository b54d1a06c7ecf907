//go:build unix

package tui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
)

// These are the terminal's own colours and weights, which suit it whether it is light or dark.
var (
	bold     = ansi.Style{}.Bold()
	faint    = ansi.Style{}.Faint()
	reversed = ansi.Style{}.Reverse(true)
	yellow   = ansi.Style{}.ForegroundColor(ansi.Yellow)
	red      = ansi.Style{}.ForegroundColor(ansi.Red)
)

// View implements tea.Model.
func (m *model) View() tea.View {
	view := tea.View{AltScreen: true}
	if m.mouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	if m.width < 20 || m.height < 6 {
		view.Content = ansi.Truncate("Too small", m.width, "")
		return view
	}
	rows := append(append([]string{m.title()}, m.body()...), fit(m.footer(), m.width))
	view.Content = strings.Join(rows, "\n")
	if m.typing {
		view.Cursor = tea.NewCursor(min(2+ansi.StringWidth(string(m.typed)), m.width-1), m.height-1)
	}
	return view
}

// bodyHeight leaves out the title and the last line.
func (m *model) bodyHeight() int { return max(m.height-2, 1) }

// fit cuts or pads text to a width, and ends any colour that the cut has left open.
func fit(text string, width int) string {
	if ansi.StringWidth(text) > width {
		text = ansi.Truncate(text, width, "…") + ansi.ResetStyle
	}
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0))
}

// spread puts one text at each end of a row. The left one gives way.
func spread(left, right string, width int) string {
	right = ansi.Truncate(right, width*2/3, "…")
	return fit(left, width-ansi.StringWidth(right)) + right
}

func (m *model) title() string {
	project, news := m.status.Project, ""
	switch edits := m.file.edits(); {
	case m.file.err != nil:
		news = red.Styled(" the file has errors: d ")
	case edits == 1:
		news = yellow.Styled(" 1 change to apply: d ")
	case edits > 1:
		news = yellow.Styled(fmt.Sprintf(" %d changes to apply: d ", edits))
	}
	name := " " + bold.Styled(display.Inert(cmp.Or(project.Name, "paddock")))
	if branch := api.Value(project.Checkout).Branch; branch != "" {
		name += "  " + display.Inert(branch)
	}
	return spread(name+"  "+faint.Styled(display.Inert(m.Location.Path)), news, m.width)
}

func (m *model) body() []string {
	if m.sheet != nil {
		return m.sheetRows()
	}
	rows := m.logRows()
	if m.listWidth() > 0 {
		for i, row := range m.listRows() {
			rows[i] = row + faint.Styled("│") + rows[i]
		}
	}
	return rows
}

func (m *model) sheetRows() []string {
	s := m.sheet
	rows, all := make([]string, m.bodyHeight()), s.rows(m.width-2)
	rows[0] = " " + bold.Styled(s.title)
	if hidden := len(all) - s.top - len(rows) + 1; hidden > 0 {
		rows[0] = spread(rows[0], faint.Styled(fmt.Sprintf("%d more ↓ ", hidden)), m.width)
	}
	for i := 1; i < len(rows) && s.top+i-1 < len(all); i++ {
		rows[i] = fit(" "+all[s.top+i-1], m.width)
		if s.hasChoices && s.top+i-1 == s.chosen {
			rows[i] = reversed.Styled(rows[i])
		}
	}
	return rows
}

func (m *model) footer() string {
	leave := "q leave"
	if m.Foreground != nil {
		leave = "q stop all"
	}
	switch {
	case m.typing:
		return " /" + string(m.typed)
	case m.message != "":
		return " " + yellow.Styled(display.Inert(m.message))
	case m.sheet != nil:
		return " " + hints(m.sheet.hints)
	}
	return spread(" "+hints("s start  x stop  r restart  / search  d diff  z zoom"), hints("? help  "+leave)+" ", m.width)
}

// hints sets off the key that begins each.
func hints(text string) string {
	parts := strings.Split(text, "  ")
	for i, part := range parts {
		key, effect, _ := strings.Cut(part, " ")
		parts[i] = bold.Styled(key) + " " + faint.Styled(effect)
	}
	return strings.Join(parts, "  ")
}
