package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/spec"
)

// Select keeps the named steps and groups, in the order of the file. No names keep all.
func Select(stages []spec.Step, names []string) ([]spec.Step, error) {
	if len(names) == 0 {
		return stages, nil
	}
	var selected []spec.Step
	var known []string
	for _, stage := range stages {
		if len(stage.Parallel) > 0 && stage.Name != "" {
			known = append(known, stage.Name)
		}
		var members []spec.Step
		for _, step := range Members(stage) {
			known = append(known, Label(step))
			if slices.Contains(names, Label(step)) || stage.Name != "" && slices.Contains(names, stage.Name) {
				members = append(members, step)
			}
		}
		if len(members) > 0 {
			selected = append(selected, spec.Step{Parallel: members})
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) && len(known) == 0 {
			return nil, fmt.Errorf("there is no step %q, since the file declares none", name)
		} else if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no step %q; use one of %s", name, strings.Join(known, ", "))
		}
	}
	return selected, nil
}
