package render

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/file/review"
	"github.com/paddock-run/paddock/reconcile"
)

var marks = map[reconcile.Action]struct {
	sign string
	look ansi.Style
}{
	reconcile.Start:   {"+", green},
	reconcile.Restart: {"~", yellow},
	reconcile.Update:  {"~", cyan},
	reconcile.Stop:    {"-", red},
	reconcile.Forget:  {"-", faint},
	reconcile.Block:   {"!", red},
	review.Add:        {"+", green},
	review.Modify:     {"~", yellow},
	review.Remove:     {"-", red},
}

// Plan gives each change a line that says why, and each further field one below it.
func (s Style) Plan(changes []reconcile.Change) string {
	var rows [][]string
	firstBlocked := map[string]string{}
	for _, change := range changes {
		if first, said := firstBlocked[change.Reason]; said && change.Action == reconcile.Block {
			change.Reason = "as for " + first
		} else if change.Action == reconcile.Block {
			firstBlocked[change.Reason] = change.ID
		}
		head := s.head(change)
		if len(change.Fields) == 0 {
			rows = append(rows, []string{head, display.Inert(change.Reason)})
		}
		for _, field := range change.Fields {
			rows = append(rows, []string{head, s.field(field)})
			head = ""
		}
	}
	var text strings.Builder
	display.Table(&text, rows)
	return text.String()
}

func (s Style) head(change reconcile.Change) string {
	mark := marks[change.Action]
	return s.paint(mark.look, mark.sign+" "+string(change.Action)) + " " + s.paint(bold, display.Inert(change.ID))
}

func (s Style) field(field reconcile.FieldChange) string {
	return fmt.Sprintf("%s: %s -> %s", display.Inert(field.Path), s.value(field.From, red), s.value(field.To, green))
}

func (s Style) value(value *string, look ansi.Style) string {
	switch {
	case value == nil:
		return s.paint(faint, "(none)")
	case *value == "" || strings.TrimSpace(*value) != *value:
		return s.paint(look, fmt.Sprintf("%q", *value))
	default:
		return s.paint(look, display.Inert(*value))
	}
}
