//go:build unix

package render

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/cli/doctor"
)

// Checks gives each finding a line, and its fix the line below.
func (s Style) Checks(checks []doctor.Check) string {
	looks := map[string]ansi.Style{doctor.OK: green, doctor.Warning: yellow, doctor.Failed: red}
	var rows [][]string
	for _, check := range checks {
		rows = append(rows, []string{s.paint(looks[check.Status], check.Status), display.Inert(check.Name), display.Inert(check.Detail)})
		if check.Fix != nil {
			rows = append(rows, []string{"", "", s.paint(bold, "fix:") + " " + display.Inert(*check.Fix)})
		}
	}
	var text strings.Builder
	display.Table(&text, rows)
	return text.String()
}
