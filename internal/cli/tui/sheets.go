//go:build unix

package tui

import (
	"cmp"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/spec"
)

// A sheet is text or a list of choices, which covers the rest until it is closed.
type sheet struct {
	title, hints string
	lines        []string
	top          int
	// hasChoices is true if each line is one, and chosen is then the marked line.
	hasChoices bool
	chosen     int
	// accept, if set, is what Enter does.
	accept func(m *model, chosen int) tea.Cmd
}

func table(rows [][]string) []string {
	var text strings.Builder
	display.Table(&text, rows)
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func foreignLines(text string) []string { return strings.Split(display.Foreign(text), "\n") }

// rows wraps text, and leaves each choice one row.
func (s *sheet) rows(width int) []string {
	if s.hasChoices {
		return s.lines
	}
	var rows []string
	for _, line := range s.lines {
		rows = append(rows, strings.Split(ansi.Wrap(line, max(width, 1), ""), "\n")...)
	}
	return rows
}

func (m *model) pressInSheet(name string) tea.Cmd {
	page := m.bodyHeight() - 2
	switch name {
	case "esc", "q", "?":
		m.sheet = nil
	case "enter":
		return m.acceptSheet()
	default:
		m.moveInSheet(map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "ctrl+u": -page, "pgdown": page, "ctrl+d": page}[name])
	}
	return nil
}

func (m *model) acceptSheet() tea.Cmd {
	s := m.sheet
	m.sheet = nil
	if s.accept == nil {
		return nil
	}
	return s.accept(m, s.chosen)
}

func (m *model) moveInSheet(by int) {
	s, height := m.sheet, m.bodyHeight()-1
	if !s.hasChoices {
		s.top = max(min(s.top+by, len(s.rows(m.width-2))-height), 0)
		return
	}
	s.chosen = max(min(s.chosen+by, len(s.lines)-1), 0)
	s.top = max(min(s.top, s.chosen), s.chosen+1-height)
}

func (m *model) chooseInSheet(line int) tea.Cmd {
	if !m.sheet.hasChoices || line >= len(m.sheet.lines) {
		return nil
	}
	m.sheet.chosen = line
	return m.acceptSheet()
}

// showDiff reads the file anew. What Enter applies is that very text, whatever is saved meanwhile.
func (m *model) showDiff() tea.Cmd {
	ctx, options := m.ctx, m.Options
	return func() tea.Msg {
		var file savedFile
		file.request, file.err = options.request()
		file = options.planned(ctx, file)
		return change(func(m *model) tea.Cmd {
			m.sheet = diffSheet(file)
			return nil
		})
	}
}

func diffSheet(file savedFile) *sheet {
	switch {
	case file.err != nil:
		return &sheet{title: "The file cannot be applied", lines: foreignLines(file.err.Error()), hints: "esc back"}
	case len(file.changes) == 0:
		return &sheet{title: "No changes", lines: []string{"What runs is as the file has it."}, hints: "esc back"}
	}
	plan := strings.TrimSuffix(render.StyleFor(os.Stdout).Plan(file.changes), "\n")
	return &sheet{title: "What `paddock up` would do", lines: strings.Split(plan, "\n"), hints: "enter apply  esc back", accept: func(m *model, _ int) tea.Cmd {
		ctx := m.ctx
		return m.aside("apply…", func(o Options) error {
			_, err := client.Call(ctx, o.Client, api.Apply, file.request)
			return err
		})
	}}
}

func (m *model) showCheckouts() tea.Cmd {
	ctx, options := m.ctx, m.Options
	return func() tea.Msg {
		checkouts, err := client.Call(ctx, options.Client, api.Checkouts, options.Location)
		return change(func(m *model) tea.Cmd {
			if err != nil {
				m.fail(err)
			} else if len(checkouts) > 0 {
				m.sheet = checkoutSheet(checkouts)
			}
			return nil
		})
	}
}

func checkoutSheet(checkouts []api.CheckoutSummary) *sheet {
	s := &sheet{title: "Checkouts", hints: "enter switch  esc back", hasChoices: true}
	var rows [][]string
	for i, c := range checkouts {
		if c.Current {
			s.chosen = i
		}
		rows = append(rows, []string{display.Inert(cmp.Or(api.Value(c.Project.Checkout).Branch, "-")), c.State, display.Inert(c.Project.Path)})
	}
	s.lines, s.accept = table(rows), func(m *model, chosen int) tea.Cmd {
		m.Location = spec.LocationOf(checkouts[chosen].Project.Path)
		m.Location.Identity = checkouts[chosen].Project.ID
		m.follow()
		return nil
	}
	return s
}
