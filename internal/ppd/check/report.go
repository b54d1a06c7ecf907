package check

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The statuses of a row. Only Fail fails the command.
const (
	Pass = "pass"
	Warn = "warn"
	Fail = "fail"
	Skip = "skip"
)

const maxDetails = 20

// A Row is the outcome of one check.
type Row struct {
	ID      string   `json:"id"`
	Status  string   `json:"status"`
	Message string   `json:"message"`
	Details []string `json:"details,omitempty"`
}

// A Report holds the rows in their fixed order.
type Report []Row

// Count returns how many rows have a status.
func (r Report) Count(status string) (n int) {
	for _, row := range r {
		if row.Status == status {
			n++
		}
	}
	return n
}

func (r Report) String() string {
	var text strings.Builder
	for _, row := range r {
		fmt.Fprintf(&text, "%s  %-16s %s\n", strings.ToUpper(row.Status), row.ID, oneLine(row.Message))
		for _, detail := range row.Details {
			fmt.Fprintf(&text, "      %s\n", oneLine(detail))
		}
	}
	fmt.Fprintf(&text, "\n%d passed, %d warnings, %d failed, %d skipped\n", r.Count(Pass), r.Count(Warn), r.Count(Fail), r.Count(Skip))
	return text.String()
}

// oneLine keeps a plugin's text from forging a row, or steering the terminal.
func oneLine(text string) string {
	return fmt.Sprintf("%.2000s", strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
}

// findings gathers what one row has to say.
type findings struct{ failures, warnings []string }

func (f *findings) fail(place, format string, args ...any) {
	f.failures = appendNew(f.failures, at(place, fmt.Sprintf(format, args...)))
}

func (f *findings) warn(place, format string, args ...any) {
	f.warnings = appendNew(f.warnings, at(place, fmt.Sprintf(format, args...)))
}

func (f *findings) all() []string { return slices.Concat(f.failures, f.warnings) }

// row has the gravest finding as its message, and the rest as details.
func (f *findings) row(id, passed string) Row {
	if all := f.all(); len(all) > 0 {
		return Row{id, f.status(), all[0], capped(all[1:])}
	}
	return Row{ID: id, Status: Pass, Message: passed}
}

// headed has every finding as a detail.
func (f *findings) headed(id, passed, headline string) Row {
	if all := f.all(); len(all) > 0 {
		return Row{id, f.status(), headline, capped(all)}
	}
	return Row{ID: id, Status: Pass, Message: passed}
}

func (f *findings) status() string {
	if len(f.failures) > 0 {
		return Fail
	}
	return Warn
}

func capped(details []string) []string {
	if len(details) > maxDetails {
		return append(details[:maxDetails], fmt.Sprintf("and %d more", len(details)-maxDetails))
	}
	return details
}

func at(place, text string) string {
	if place == "" {
		return text
	}
	return place + ": " + text
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func listOrNone(items []string) string {
	if len(items) == 0 {
		return "none"
	}
	return strings.Join(items, ", ")
}
