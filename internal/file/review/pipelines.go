package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// A pipeline has its steps by name, and the names in stages that run one after another.
type pipeline struct {
	steps  map[string]spec.Step
	stages [][]string
	// groups holds the names of its parallel groups.
	groups []string
}

func pipelineOf(name string, project *spec.Project) pipeline {
	p := pipeline{steps: map[string]spec.Step{}}
	uses := map[string]int{}
	stages := project.Check
	switch name {
	case "release":
		stages = project.Release
	case "run":
		stages = nil
		for _, task := range project.Tasks {
			stages = append(stages, task.Step)
		}
	}
	for _, stage := range stages {
		steps := []spec.Step{stage}
		if len(stage.Parallel) > 0 {
			steps = stage.Parallel
			if stage.Name != "" {
				p.groups = append(p.groups, stage.Name)
			}
		}
		var names []string
		for _, step := range steps {
			// A step with no name is known by what it does.
			label := cmp.Or(step.Name, withoutPasswords(kind.Command(step.Run).Written))
			uses[label]++
			if uses[label] > 1 {
				label = fmt.Sprintf("%s #%d", label, uses[label])
			}
			p.steps[label], names = step, append(names, label)
		}
		p.stages = append(p.stages, slices.Sorted(slices.Values(names)))
	}
	return p
}

// order describes how the steps that are also in other follow each other.
func (p pipeline) order(other pipeline) fields {
	var stages []string
	for _, names := range p.stages {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, shared := other.steps[name]; return !shared })
		if len(names) > 0 {
			stages = append(stages, strings.Join(names, " + "))
		}
	}
	var f fields
	if len(stages) > 0 {
		f.add("order", strings.Join(stages, ", then "))
		f.add("groups", set(p.groups))
	}
	return f
}

func comparePipeline(name string, base, head *spec.Project) (changes []Change) {
	before, after := pipelineOf(name, base), pipelineOf(name, head)
	// Steps inherit the project's environment, whose change is told once.
	own := func(project *spec.Project, step spec.Step) fields {
		return stepFields(step).withoutDefaults(stepFields(spec.Step{Environment: project.Environment}))
	}
	step := func(label string, action reconcile.Action, from, to fields, effect string) Change {
		change, _ := newChange(name+":"+label, "step", action, from, to)
		change.Reason = fmt.Sprintf(effect, "paddock "+name)
		change.flagCommands(to)
		return change
	}
	for _, label := range slices.Concat(before.stages...) {
		if _, kept := after.steps[label]; !kept {
			changes = append(changes, step(label, Remove, nil, nil, "%s no longer runs it"))
		}
	}
	for _, label := range slices.Concat(after.stages...) {
		old, existed := before.steps[label]
		now := after.steps[label]
		change := step(label, Add, nil, own(head, now), "%s runs it")
		if existed {
			change = step(label, Modify, own(base, old), own(head, now), "%s runs the new version")
		}
		if isPublic(now) && (!existed || !isPublic(old)) {
			change.Flags = append(change.Flags, "new public "+name+" step")
		} else if existed && isPublic(old) && !isPublic(now) {
			change.Flags = append(change.Flags, "no longer asks first")
		}
		if len(change.Fields) > 0 {
			changes = append(changes, change)
		}
	}
	if reordered, _ := newChange(name, "pipeline", Modify, before.order(after), after.order(before)); len(reordered.Fields) > 0 && name != "run" {
		reordered.Reason = "its steps are arranged differently"
		changes = append(changes, reordered)
	}
	return changes
}

func isPublic(step spec.Step) bool {
	return step.Public || step.Uses == "git/push" || step.Uses == "github/release"
}
