//go:build unix

package tui

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/base/errorline"
	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/logs"
)

// A logLayout turns lines into rows of the pane.
type logLayout struct {
	*logPane
	width, height int
	// heading holds the rows above the lines.
	heading []string
	format  *render.LogFormat
	found   *regexp.Regexp
}

func (m *model) logLayout() logLayout {
	l := logLayout{logPane: &m.pane, width: m.width - 1, format: &render.LogFormat{Style: render.StyleFor(os.Stdout), Bare: m.selected != ""}}
	if list := m.listWidth(); list > 0 {
		l.width -= list + 1
	}
	for _, r := range m.status.Resources {
		l.format.Expect(r.ID)
	}
	if m.pane.search != "" {
		l.found = regexp.MustCompile(m.pane.searchPattern())
	}
	l.heading = m.logHeading(max(l.width, 1))
	l.height = max(m.bodyHeight()-len(l.heading), 1)
	return l
}

func (m *model) logHeading(width int) []string {
	r, p := m.resource(), &m.pane
	var modes []string
	if p.search != "" {
		modes = append(modes, "/"+p.search)
	}
	if p.level != errorline.AnyLevel {
		modes = append(modes, p.level.String())
	}
	if !p.following {
		modes = append(modes, "held: f")
	}
	name := bold.Styled(cmp.Or(r.ID, allLogs))
	if m.listWidth() == 0 && r.ID != "" {
		name += " " + render.StyleFor(os.Stdout).State(r)
	}
	heading := []string{spread(name+"  "+faint.Styled(api.Value(cmp.Or(r.PublicURL, r.URL))), yellow.Styled(strings.Join(modes, "  ")), width)}
	if reason := api.Value(r.Reason); reason != "" {
		rows := strings.Split(ansi.Wrap(display.Inert(reason), width, ""), "\n")
		for _, row := range rows[:min(len(rows), m.bodyHeight()/4)] {
			heading = append(heading, render.StyleFor(os.Stdout).AsState(r.State, row))
		}
	}
	return heading
}

// rowsOf keeps a line within the screen, however long it is.
func (l logLayout) rowsOf(entry logs.Entry) (rows []string) {
	if l.found != nil {
		entry.Styled = l.found.ReplaceAllStringFunc(render.WithoutControls(entry.Message), reversed.Styled)
	}
	text := strings.ReplaceAll(strings.TrimSuffix(l.format.Lines([]logs.Entry{entry}), "\n"), "\t", "    ")
	if !l.wrap {
		return []string{fit(ansi.TruncateLeft(text, l.shift, ""), l.width)}
	}
	// Each row begins with the colour in which the last one ended.
	pen := ""
	for row := range strings.SplitSeq(ansi.Wrap(text, max(l.width, 2), ""), "\n") {
		if rows = append(rows, pen+row+ansi.ResetStyle); len(rows) == l.height {
			break
		}
		if at := strings.LastIndex(row, "\x1b["); at >= 0 {
			pen = row[at : at+strings.IndexByte(row[at:], 'm')+1]
		}
	}
	return rows
}

// fill returns the rows on the screen, and how many lines they are of.
func (l logLayout) fill() (rows []string, lines int) {
	for _, entry := range slices.Backward(l.lines[:len(l.lines)-l.below]) {
		if len(rows) >= l.height {
			break
		}
		rows, lines = append(l.rowsOf(entry), rows...), lines+1
	}
	return rows[max(len(rows)-l.height, 0):], lines
}

func (m *model) shownLines() int {
	_, lines := m.logLayout().fill()
	return lines
}

// linesFromTop counts those that fit on the screen when it begins with the window's first.
func (m *model) linesFromTop() (lines int) {
	l, rows := m.logLayout(), 0
	for _, entry := range l.lines {
		if rows += len(l.rowsOf(entry)); rows > l.height {
			break
		}
		lines++
	}
	return lines
}

func (m *model) logRows() []string {
	l := m.logLayout()
	lines, _ := l.fill()
	if len(lines) == 0 && (l.search != "" || l.level != errorline.AnyLevel) {
		lines = []string{faint.Styled("No stored line matches. Esc shows all.")}
	}
	rows := make([]string, m.bodyHeight())
	copy(rows, slices.Concat(l.heading, lines))
	for i, row := range rows {
		rows[i] = " " + fit(row, l.width)
	}
	return rows
}
