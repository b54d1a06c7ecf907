//go:build unix

package render

import (
	"fmt"
	"strings"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
)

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
