package spec

import (
	"slices"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// hintAtUnmetAddresses is for a step that is given the address of something that its pipeline does not start for it.
func (b *builder) hintAtUnmetAddresses(project *Project, step Step, node *yamltree.Node) {
	if !b.options.Hints {
		return
	}
	templates := append(step.Run.templates(), templatesIn(step.With)...)
	for _, variable := range step.Environment.Variables {
		// Every step inherits the project's variables, and few use them all.
		if node.Get("env").Get(variable.Name) != nil {
			templates = append(templates, variable.Value)
		}
	}
	settled := project.WithNeeds(step.Needs)
	for _, template := range templates {
		for _, reference := range template.References() {
			target := project.Resource(reference.Resource)
			if target == nil || !slices.Contains([]string{"port", "ports", "url"}, reference.Field) || slices.Contains(settled, target.ID) {
				continue
			}
			// Paddock only waits for a process with no command.
			if p := target.Process; p != nil && p.Command.Shell == "" && len(p.Command.Args) == 0 {
				continue
			}
			settled = append(settled, target.ID)
			b.Hintf(node.Position, `this step uses the address of %q, which is not started for it; add it to "needs"`, target.ID)
		}
	}
}
