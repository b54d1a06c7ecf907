//go:build unix

package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/reconcile"
)

// A model is all that is on the screen. Only Update changes it.
type model struct {
	Options
	ctx  context.Context
	send func(tea.Msg)

	width, height int
	mouse, zoomed bool

	// leave ends what follows the present checkout, and edition tells its messages from the last one's.
	leave   func()
	edition int
	status  api.Status
	// cpu holds each resource's share of one core since the last sample, in percent.
	cpu     map[string]int
	sampled sample
	file    savedFile

	// selected is a resource's id, or empty for all logs together. top is the first row of the list that shows.
	selected string
	top      int
	pane     logPane

	// typing is true while a search is being typed, which is then in typed.
	typing bool
	typed  []rune
	// sheet, if set, covers the list and the log.
	sheet   *sheet
	message string
}

// A savedFile is the project's file as it was last read, and what applying it would do.
type savedFile struct {
	request api.ApplyRequest
	changes []reconcile.Change
	err     error
}

type sample struct {
	at      time.Time
	seconds map[string]float64
}

// The messages that are not the terminal's.
type (
	// said is for the last line.
	said string
	// A change is made by Update, for work that was done aside.
	change func(*model) tea.Cmd
)

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	m.follow()
	return nil
}

// Update implements tea.Model.
func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case tea.KeyPressMsg:
		m.message = ""
		cmd = m.press(message)
	case tea.PasteMsg:
		m.typeText(message.Content)
	case tea.MouseClickMsg:
		cmd = m.click(message.Mouse())
	case tea.MouseWheelMsg:
		cmd = m.wheel(message.Mouse())
	case said:
		m.message = string(message)
	case change:
		cmd = message(m)
	}
	m.keepSelectedInView()
	return m, cmd
}

// resource returns the selected one, which is zero for all logs together.
func (m *model) resource() api.Resource {
	if row := m.row(); row > 0 {
		return m.status.Resources[row-1]
	}
	return api.Resource{}
}

// row is that of the selection in the list, whose first stands for all.
func (m *model) row() int {
	return 1 + slices.IndexFunc(m.status.Resources, func(r api.Resource) bool { return r.ID == m.selected })
}

func (m *model) selectRow(row int) {
	id := ""
	if row = min(row, len(m.status.Resources)); row > 0 {
		id = m.status.Resources[row-1].ID
	}
	if id != m.selected {
		m.selected = id
		m.followLog()
	}
}

func (m *model) keepSelectedInView() {
	rows := max(m.bodyHeight()-1, 1)
	m.top = max(min(m.top, m.row(), len(m.status.Resources)+1-rows), m.row()+1-rows, 0)
}

// takeStatus works out CPU over a second or more, since the kernel counts it in hundredths.
func (m *model) takeStatus(status api.Status, now time.Time) {
	m.status = status
	if m.row() == 0 {
		m.selectRow(0)
	}
	elapsed := now.Sub(m.sampled.at).Seconds()
	if elapsed < 1 {
		return
	}
	next := sample{now, map[string]float64{}}
	m.cpu = map[string]int{}
	for _, r := range status.Resources {
		if r.CPUSeconds == nil {
			continue
		}
		next.seconds[r.ID] = *r.CPUSeconds
		if before, known := m.sampled.seconds[r.ID]; known {
			m.cpu[r.ID] = int(max(*r.CPUSeconds-before, 0) / elapsed * 100)
		}
	}
	m.sampled = next
}
