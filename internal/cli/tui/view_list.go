//go:build unix

package tui

import (
	"fmt"
	"os"
	"strconv"

	"github.com/charmbracelet/x/ansi"
	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
)

const (
	allLogs = "all logs"
	// The widths of what follows a name.
	stateWidth   = len(" unhealthy")
	figuresWidth = len(" 65535 100% 999M ")
)

// listLayout gives the list half of the screen at most, and its figures only where a name has room too.
func (m *model) listLayout() (nameWidth int, hasFigures bool) {
	nameWidth = len(allLogs)
	for _, r := range m.status.Resources {
		nameWidth = max(nameWidth, len(r.ID))
	}
	room := m.width/2 - 1 - stateWidth
	if hasFigures = room-figuresWidth >= min(nameWidth, 12); hasFigures {
		room -= figuresWidth
	}
	return max(min(nameWidth, room), 4), hasFigures
}

func (m *model) listWidth() int {
	nameWidth, hasFigures := m.listLayout()
	switch {
	case m.zoomed || m.width < 40:
		return 0
	case hasFigures:
		return 1 + nameWidth + stateWidth + figuresWidth
	}
	return 1 + nameWidth + stateWidth
}

func (m *model) listRows() []string {
	style, width := render.StyleFor(os.Stdout), m.listWidth()
	nameWidth, hasFigures := m.listLayout()
	row := func(name, state, port, cpu, memory string) string {
		// The end of an id tells more than its start.
		if extra := len(name) - nameWidth; extra > 0 {
			name = "…" + name[extra+1:]
		}
		text := " " + fit(name, nameWidth) + fit(" "+state, stateWidth)
		if hasFigures {
			text += fmt.Sprintf(" %5s %4s %4s", port, cpu, memory)
		}
		return fit(text, width)
	}
	rows := []string{faint.Styled(row("", "STATE", "PORT", "CPU", "MEM"))}
	for i, selected := m.top, m.row(); len(rows) < m.bodyHeight(); i++ {
		text := fit("", width)
		if i == 0 {
			text = row(allLogs, "", "", "", "")
		} else if i <= len(m.status.Resources) {
			r := m.status.Resources[i-1]
			text = row(r.ID, style.State(r), optional(r.Port, strconv.Itoa), m.cpuOf(r), optional(r.MemoryBytes, shortSize))
		}
		if i == selected {
			// The mark shows where there is no reverse video to see.
			text = reversed.Styled(">" + ansi.Strip(text)[1:])
		}
		rows = append(rows, text)
	}
	return rows
}

func optional[T any](value *T, spell func(T) string) string {
	if value == nil {
		return ""
	}
	return spell(*value)
}

func (m *model) cpuOf(r api.Resource) string {
	if percent, known := m.cpu[r.ID]; known && r.CPUSeconds != nil {
		return fmt.Sprintf("%d%%", min(percent, 999))
	}
	return ""
}

func shortSize(bytes uint64) string {
	switch mebibytes := float64(bytes) / (1 << 20); {
	case mebibytes < 999.5:
		return fmt.Sprintf("%.0fM", max(mebibytes, 1))
	case mebibytes < 9.95*1024:
		return fmt.Sprintf("%.1fG", mebibytes/1024)
	default:
		return fmt.Sprintf("%.0fG", mebibytes/1024)
	}
}
