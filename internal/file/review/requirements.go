package review

import (
	"slices"

	"github.com/paddock-run/paddock/spec"
)

// requiredVariables lists those that `requires` names.
func requiredVariables(project *spec.Project) (names []string) {
	for _, required := range project.Requires {
		if required.Variable != "" {
			names = append(names, required.Variable)
		}
	}
	return names
}

// withoutDefault lists the variables that must be set for references to have a value.
func withoutDefault(references []spec.Reference) (names []string) {
	for _, reference := range references {
		if reference.Field == "env" && !reference.HasDefault {
			names = append(names, reference.Name)
		}
	}
	return names
}

// neededByAll lists the variables that the top of the file asks for.
func neededByAll(project *spec.Project) []string {
	names := requiredVariables(project)
	for _, variable := range project.Environment.Variables {
		names = append(names, withoutDefault(variable.Value.References())...)
	}
	return names
}

// flagVariables flags what a teammate has to set before the next `up`, unless it is known already.
func (c *Change) flagVariables(needed, known []string) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(needed))) {
		if !slices.Contains(known, name) {
			c.Flags = append(c.Flags, "new required variable "+name)
		}
	}
}
