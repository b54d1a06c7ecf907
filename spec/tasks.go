package spec

import (
	"fmt"
	"maps"
	"slices"

	"github.com/Masterminds/semver/v3"
	"github.com/paddock-run/paddock/spec/internal/suggest"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// A Task is a step that `paddock run` runs by its name.
type Task struct {
	Step
	Description string `json:"description,omitempty"`
}

// Task returns the one of this name.
func (p *Project) Task(name string) (Task, error) {
	var names []string
	for _, task := range p.Tasks {
		if task.Name == name {
			return task, nil
		}
		names = append(names, task.Name)
	}
	return Task{}, fmt.Errorf("there is no task named %q%s", name, suggest.Hint(name, names))
}

func (b *builder) tasks(node *yamltree.Node, s scope) (tasks []Task) {
	for _, entry := range node.Pairs() {
		if entry.Value.Is(yamltree.Map) {
			tasks = append(tasks, Task{b.step(entry.Key, entry.Value, s), entry.Value.Get("description").String()})
		}
	}
	return tasks
}

// Profile returns the ids of the one of this name.
func (p *Project) Profile(name string) ([]string, error) {
	if ids, found := p.Profiles[name]; found {
		return ids, nil
	}
	return nil, fmt.Errorf("there is no profile named %q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(p.Profiles))))
}

func (b *builder) profiles(node *yamltree.Node, project *Project) (profiles map[string][]string) {
	for _, entry := range node.Pairs() {
		if profiles == nil {
			profiles = map[string][]string{}
		}
		profiles[entry.Key] = b.selected(entry.Value, project, "a profile cannot have")
	}
	return profiles
}

// selected returns the sorted ids that a list of names stands for, as on the command line.
func (b *builder) selected(names *yamltree.Node, project *Project, cannot string) (all []string) {
	for _, name := range names.Elements() {
		ids, err := project.Select([]string{name.String()})
		if err != nil && name.Is(yamltree.Scalar) && !b.names.unreadable {
			b.Errorf(name.Position, "%s %q, which is not defined%s", cannot, name.Text, b.names.hint(name.Text, ""))
		}
		all = append(all, ids...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// A Requirement is a program or a variable that must be there before anything starts.
type Requirement struct {
	// Program has a version within Versions, such as ">=20", or any with "*".
	Program  string `json:"program,omitempty"`
	Versions string `json:"versions,omitempty"`
	Variable string `json:"variable,omitempty"`
	// Source is as in a Resource.
	Source string `json:"source,omitempty"`
}

func (b *builder) requirements(p *part) (all []Requirement) {
	node := p.root.Get("requires")
	for _, entry := range node.Get("programs").Pairs() {
		if _, err := semver.NewConstraint(entry.Value.String()); err != nil && entry.Value.Is(yamltree.Scalar) {
			b.Errorf(entry.Value.Position, `%q is no range of versions; write one such as ">=20" or "3.12", or "*" for any`, entry.Value.Text)
		}
		all = append(all, Requirement{Program: entry.Key, Versions: entry.Value.String(), Source: p.File})
	}
	for _, name := range node.Get("env").Elements() {
		all = append(all, Requirement{Variable: name.String(), Source: p.File})
	}
	return all
}
