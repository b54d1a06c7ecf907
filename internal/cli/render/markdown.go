package render

import (
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/file/review"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

const (
	// GitHub refuses a comment of more than 65,536 characters.
	commentLimit = 45_000
	longestValue = 1000
)

// A Comment is a diff to post on a pull request.
type Comment struct {
	Changes []review.Change
	// Before and After give the graph of needs. Before is nil for a diff against what runs.
	Before, After *spec.Project
	// Against names the base.
	Against string
}

// Markdown returns the comment as GitHub reads it.
func (c Comment) Markdown() string {
	against := "what is running"
	if c.Against != "" {
		against = code(c.Against)
	}
	if len(c.Changes) == 0 {
		return "No changes to the development stack, against " + against + ".\n"
	}
	var flags, sections strings.Builder
	shown := 0
	for ; shown < len(c.Changes); shown++ {
		change := c.Changes[shown]
		section := c.section(change)
		if flags.Len()+sections.Len()+len(section) > commentLimit {
			break
		}
		if sections.WriteString(section); len(change.Flags) > 0 {
			fmt.Fprintf(&flags, "> - %s: %s\n", code(change.ID), display.EscapeMarkdown(strings.Join(change.Flags, ", ")))
		}
	}
	text := "### Changes to the development stack\n\nAgainst " + against + ", with what each does at the next `paddock up`.\n\n"
	if flags.Len() > 0 {
		text += "> [!IMPORTANT]\n> Worth a close look:\n" + flags.String() + "\n"
	}
	text += sections.String()
	if left := len(c.Changes) - shown; left > 0 {
		text += fmt.Sprintf("%d more do not fit here; `--format text` shows all.\n\n", left)
	}
	return text + c.graph()
}

func (c Comment) section(change review.Change) string {
	reason := display.EscapeMarkdown(change.Reason)
	if c.Before == nil {
		// It may quote a process's output.
		reason = code(change.Reason)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "**%s** %s: %s\n\n", change.Action, code(change.ID), reason)
	if len(change.Fields) > 0 {
		text.WriteString("| Field | Before | After |\n|---|---|---|\n")
		for _, field := range change.Fields {
			fmt.Fprintf(&text, "| %s | %s | %s |\n", code(field.Path), cell(field.From), cell(field.To))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func cell(value *string) string {
	switch {
	case value == nil:
		return ""
	case *value == "":
		return "*empty*"
	default:
		return code(*value)
	}
}

// code is an element and not a span of backticks, which can hold neither a
// line break nor, in a table, every pipe. GitHub links no @name or #1 inside it.
func code(text string) string {
	if runes := []rune(text); len(runes) > longestValue {
		return "<code>" + display.EscapeMarkdown(string(runes[:longestValue])) + "</code> *and more*"
	}
	return "<code>" + display.EscapeMarkdown(text) + "</code>"
}

func graphClass(action reconcile.Action) string {
	switch action {
	case review.Add, reconcile.Start:
		return "added"
	case review.Remove, reconcile.Stop, reconcile.Forget:
		return "removed"
	default:
		return "changed"
	}
}
