//go:build unix

package render

import (
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
)

// Notes returns a line for each.
func (s Style) Notes(notes []api.Note) string {
	const mostIDs = 4
	var text strings.Builder
	for _, note := range notes {
		who := strings.Join(note.IDs[:min(len(note.IDs), mostIDs)], ", ")
		if len(note.IDs) > mostIDs {
			who += fmt.Sprintf(" and %d more", len(note.IDs)-mostIDs)
		}
		fmt.Fprintf(&text, "%s %s: %s\n", s.paint(yellow, "note:"), who, display.Inert(note.Text))
	}
	return text.String()
}
