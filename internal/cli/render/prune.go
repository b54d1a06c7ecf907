//go:build unix

package render

import (
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
)

// StoredData names each item and its parts, with their sizes.
func StoredData(items []api.StoredData) string {
	var text strings.Builder
	for _, item := range items {
		fmt.Fprintf(&text, "The data of %s in %s (%s) is in %s\n", item.ID, display.Inert(item.Project), byteSize(&item.Bytes), display.Inert(item.Path))
		if item.KeptSince != "" {
			fmt.Fprintln(&text, "  It is kept, since", display.Inert(item.KeptSince))
			continue
		}
		for _, part := range item.Parts {
			fmt.Fprintf(&text, "  %s (%s)\n", display.Inert(part.Name), byteSize(&part.Bytes))
		}
	}
	return text.String()
}

// DataTotals says what each project's data takes.
func DataTotals(totals []api.DataTotal) string {
	var text strings.Builder
	for _, total := range totals {
		fmt.Fprintf(&text, "%s of data is kept for %s", byteSize(&total.Bytes), display.Inert(total.Project))
		if total.Waiting > 0 {
			fmt.Fprintf(&text, "; `paddock prune --data` deletes the %s that is no longer used", byteSize(&total.Waiting))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// Pruned lists the projects that were, or would be, cleared away.
func Pruned(projects []api.Pruned, dryRun bool) string {
	if len(projects) == 0 {
		return "Nothing to prune.\n"
	}
	pruned, stopped, freed := "Pruned", "stopped", "freed port"
	if dryRun {
		pruned, stopped, freed = "Would prune", "stop", "free port"
	}
	var text strings.Builder
	for _, project := range projects {
		fmt.Fprintln(&text, pruned, display.Inert(project.Path))
		for _, id := range project.Stopped {
			fmt.Fprintln(&text, " ", stopped, id)
		}
		for _, port := range project.Ports {
			fmt.Fprintln(&text, " ", freed, port)
		}
	}
	return text.String()
}
