//go:build unix

package tui

import (
	"fmt"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/paddock-run/paddock/internal/base/errorline"
	"github.com/paddock-run/paddock/internal/core/api"
)

// help holds each key, and what it does.
var help = [][]string{
	{"↑ ↓  k j", "Choose a resource, or all logs together"},
	{"s  x  r", "Start, stop or restart it"},
	{"a", "Attach to its terminal; Ctrl-] comes back"},
	{"o", "Open its URL"},
	{"d", "See what differs from the file, and apply it"},
	{"c", "Switch to another checkout"},
	{"", ""},
	{"PgUp PgDn", "Scroll the log; so do Ctrl-U and Ctrl-D, K and J, and the wheel"},
	{"g  G", "Go to the oldest stored line, or the newest"},
	{"f", "Follow, or hold still"},
	{"/", "Search the stored log; a capital makes case count"},
	{"Enter", "Show the last line found among its neighbours"},
	{"e", "Show all lines, warnings and errors, or errors"},
	{"Esc", "Drop the search and the level"},
	{"w", "Wrap long lines, or move along them with ← →  h l"},
	{"z", "Give the log the whole width"},
	{"y", "Copy the lines on the screen"},
	{"m", "Leave the mouse to the terminal, to select text"},
	{"", ""},
	{"q", "Leave"},
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	switch name := key.String(); {
	case name == "ctrl+c":
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case m.typing:
		m.pressInSearch(key)
		return nil
	case m.sheet != nil:
		return m.pressInSheet(name)
	default:
		m.pressForLog(name)
		return m.pressForResource(name)
	}
}

func (m *model) pressForResource(name string) tea.Cmd {
	switch name {
	case "q":
		return tea.Quit
	case "up", "k":
		m.selectRow(m.row() - 1)
	case "down", "j":
		m.selectRow(m.row() + 1)
	case "s":
		return m.start(api.ModeStart)
	case "r":
		return m.start(api.ModeRestart)
	case "x":
		return m.stop()
	case "a":
		return m.attach()
	case "o":
		return m.open()
	case "d":
		return m.showDiff()
	case "c":
		return m.showCheckouts()
	case "y":
		return m.copyLines()
	case "m":
		m.mouse = !m.mouse
	case "?":
		m.sheet = &sheet{title: "Keys", lines: table(help), hints: "esc back"}
	}
	return nil
}

func (m *model) pressForLog(name string) {
	const columnsAtOnce = 16
	p, shown := &m.pane, max(m.shownLines()-1, 1)
	steps := map[string]int{
		"pgup": shown, "ctrl+b": shown, "ctrl+u": (shown + 1) / 2, "K": 1, "shift+up": 1,
		"pgdown": -shown, "ctrl+f": -shown, "ctrl+d": -(shown + 1) / 2, "J": -1, "shift+down": -1,
	}
	switch name {
	case "g", "home":
		m.showOldest()
	case "G", "end":
		m.followLog()
	case "f":
		if p.following {
			m.pause()
		} else {
			m.followLog()
		}
	case "/":
		m.typing, m.typed = true, nil
	case "enter":
		if p.search != "" || p.level != errorline.AnyLevel {
			m.showInContext()
		}
	case "e":
		p.level = p.level.Next()
		m.followLog()
	case "esc":
		p.search, p.level = "", errorline.AnyLevel
		m.followLog()
	case "w":
		p.wrap, p.shift = !p.wrap, 0
	case "left", "h":
		p.shift = max(p.shift-columnsAtOnce, 0)
	case "right", "l":
		p.wrap, p.shift = false, min(p.shift+columnsAtOnce, longestLine)
	case "z":
		m.zoomed = !m.zoomed
	default:
		if lines := steps[name]; lines != 0 {
			m.scroll(lines)
		}
	}
}

func (m *model) pressInSearch(key tea.KeyPressMsg) {
	switch key.String() {
	case "enter":
		m.typing, m.pane.search = false, string(m.typed)
		m.followLog()
	case "esc":
		m.typing = false
	case "backspace":
		m.typed = m.typed[:max(len(m.typed)-1, 0)]
	case "ctrl+u":
		m.typed = nil
	default:
		m.typeText(key.Text)
	}
}

// typeText takes a paste only into a search, so that none is ever read as keys.
func (m *model) typeText(text string) {
	const longestSearch = 200
	for _, r := range text {
		if m.typing && !unicode.IsControl(r) && len(m.typed) < longestSearch {
			m.typed = append(m.typed, r)
		}
	}
}

func (m *model) click(at tea.Mouse) tea.Cmd {
	// Above the rows are the title and a line of headings.
	row := at.Y - 2
	switch {
	case at.Button != tea.MouseLeft || row < 0 || row >= m.bodyHeight()-1:
	case m.sheet != nil:
		return m.chooseInSheet(m.sheet.top + row)
	case at.X < m.listWidth() && m.top+row <= len(m.status.Resources):
		m.selectRow(m.top + row)
	}
	return nil
}

func (m *model) wheel(at tea.Mouse) tea.Cmd {
	const linesAtOnce = 3
	back := map[tea.MouseButton]int{tea.MouseWheelUp: 1, tea.MouseWheelDown: -1}[at.Button]
	switch {
	case back == 0:
	case m.sheet != nil:
		m.moveInSheet(-back)
	case at.X < m.listWidth():
		m.selectRow(m.row() - back)
	default:
		m.scroll(back * linesAtOnce)
	}
	return nil
}

func (m *model) copyLines() tea.Cmd {
	end := len(m.pane.lines) - m.pane.below
	var text strings.Builder
	lines := m.pane.lines[end-m.shownLines() : end]
	for _, line := range lines {
		text.WriteString(line.Message + "\n")
	}
	m.message = fmt.Sprintf("Copied %d lines, if this terminal lets a program set the clipboard.", len(lines))
	return tea.SetClipboard(text.String())
}
