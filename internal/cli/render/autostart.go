//go:build unix

package render

import (
	"strings"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/engine/autostart"
)

// Autostart says what the next login will do, less the warnings.
func (s Style) Autostart(status autostart.Status) string {
	rows := [][]string{{"Start at login", "off; `paddock autostart enable` turns it on"}}
	if status.Enabled {
		rows[0][1] = s.paint(green, "on")
	}
	if entry := status.Entry; entry != nil {
		rows = append(rows, []string{"Entry", display.Inert(entry.Path)}, []string{"Start now", display.Inert(entry.StartNow)}, []string{"Log", display.Inert(entry.Log)})
	}
	label := "Brings up"
	for _, project := range status.Projects {
		parts := project.IDs
		if project.Whole {
			parts = append([]string{"all that is enabled"}, parts...)
		}
		rows, label = append(rows, []string{label, display.Inert(project.Path + ": " + strings.Join(parts, ", "))}), ""
	}
	if len(status.Projects) == 0 {
		rows = append(rows, []string{label, "no project; run `paddock autostart add` in one"})
	}
	var text strings.Builder
	display.Table(&text, rows)
	return text.String()
}
