package render

import (
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/file/review"
)

// Review lists what deserves a reviewer's eye, and then each change with its effect and fields.
func (s Style) Review(changes []review.Change) string {
	var text strings.Builder
	var flagged [][]string
	for _, change := range changes {
		if len(change.Flags) > 0 {
			flagged = append(flagged, []string{s.paint(yellow, "!") + " " + display.Inert(change.ID), strings.Join(change.Flags, ", ")})
		}
	}
	if len(flagged) > 0 {
		display.Table(&text, flagged)
		text.WriteString("\n")
	}
	for _, change := range changes {
		fmt.Fprintf(&text, "%s  %s\n", s.head(change.Change), change.Reason)
		for _, field := range change.Fields {
			if change.Action == review.Add {
				fmt.Fprintf(&text, "    %s: %s\n", display.Inert(field.Path), s.value(field.To, green))
			} else {
				fmt.Fprintf(&text, "    %s\n", s.field(field))
			}
		}
	}
	return text.String()
}
