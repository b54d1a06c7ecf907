package spec

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/spec/internal/suggest"
)

// Resource returns the resource with this full id, or nil. It takes constant
// time when the resource exists, and is safe for concurrent use.
func (p *Project) Resource(id string) *Resource {
	// The index is only a hint, so a caller may change Resources.
	if positions, ok := p.positions.Load().(map[string]int); ok {
		if i, ok := positions[id]; ok && i < len(p.Resources) && p.Resources[i].ID == id {
			return p.Resources[i]
		}
	}
	i := slices.IndexFunc(p.Resources, func(r *Resource) bool { return r.ID == id })
	if i < 0 {
		return nil
	}
	positions := make(map[string]int, len(p.Resources))
	for position, r := range p.Resources {
		positions[r.ID] = position
	}
	p.positions.Store(positions)
	return p.Resources[i]
}

// Select turns names from the command line into distinct ids. A name is an id,
// an application, which stands for its enabled processes, or the name of the
// only process so named. No names select everything that is enabled.
func (p *Project) Select(names []string) ([]string, error) {
	if len(names) == 0 {
		return p.idsWhere(func(r *Resource) bool { return r.Enabled }), nil
	}
	var ids []string
	for _, name := range names {
		named, err := p.selectOne(name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, named...)
	}
	return distinct(ids), nil
}

func (p *Project) selectOne(name string) ([]string, error) {
	if p.Resource(name) != nil {
		return []string{name}, nil
	}
	if slices.ContainsFunc(p.Applications, func(a Application) bool { return a.Name == name }) {
		return p.selectApplication(name)
	}
	if ids := p.idsWhere(func(r *Resource) bool { return r.ReplicaOf == name }); len(ids) > 0 && name != "" {
		return ids, nil
	}
	ids := p.idsWhere(func(r *Resource) bool {
		return path.Base(r.ID) == name || r.ReplicaOf != "" && path.Base(r.ReplicaOf) == name
	})
	switch {
	case len(ids) == 0:
		return nil, fmt.Errorf("%q is not defined%s", name, p.hint(name))
	case path.Dir(ids[0]) == path.Dir(ids[len(ids)-1]):
		return ids, nil
	default:
		return nil, fmt.Errorf("%q is ambiguous; use %s", name, suggest.Or(ids))
	}
}

func (p *Project) selectApplication(name string) ([]string, error) {
	inside := func(r *Resource) bool { return strings.HasPrefix(r.ID, name+"/") }
	if ids := p.idsWhere(func(r *Resource) bool { return inside(r) && (r.Enabled || r.EnabledInApplication) }); len(ids) > 0 {
		return ids, nil
	}
	if ids := p.idsWhere(inside); len(ids) > 0 {
		return nil, fmt.Errorf("every process of %q is disabled; name %s", name, suggest.Or(ids))
	}
	return nil, fmt.Errorf("%q has no processes", name)
}

// hint guesses what a name that is not defined was meant to be.
func (p *Project) hint(name string) string {
	var names, shortNames []string
	for _, r := range p.Resources {
		names, shortNames = append(names, r.ID), append(shortNames, path.Base(r.ID))
	}
	for _, application := range p.Applications {
		names = append(names, application.Name)
	}
	if suggest.Closest(name, names) == "" {
		if i := slices.Index(shortNames, suggest.Closest(path.Base(name), shortNames)); i >= 0 {
			return fmt.Sprintf("; did you mean %q?", names[i])
		}
	}
	return suggest.Hint(name, names)
}

func (p *Project) idsWhere(matches func(*Resource) bool) []string {
	var ids []string
	for _, r := range p.Resources {
		if matches(r) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// WithNeeds returns ids and all that they need, directly or not, each after
// what it needs. Ids that the project does not define are left out.
func (p *Project) WithNeeds(ids []string) []string {
	var ordered []string
	seen := map[string]bool{}
	var visit func(ids []string)
	visit = func(ids []string) {
		for _, id := range ids {
			if r := p.Resource(id); r != nil && !seen[id] {
				seen[id] = true
				visit(r.Needs)
				ordered = append(ordered, id)
			}
		}
	}
	visit(ids)
	return ordered
}

// References returns the distinct references in every field of the resource,
// inherited ones included.
func (r *Resource) References() []Reference {
	templates := templatesIn(r.Keys)
	for _, k := range builtInKinds {
		templates = append(templates, k.templates(r)...)
	}
	var references []Reference
	for _, template := range templates {
		references = append(references, template.References()...)
	}
	return distinct(references)
}

func (c Command) templates() []Template { return append([]Template{c.Shell}, c.Args...) }

func (e Environment) templates() []Template {
	var templates []Template
	for _, file := range e.Files {
		templates = append(templates, file.Repo, file.Path.Path)
	}
	for _, variable := range e.Variables {
		templates = append(templates, variable.Value)
	}
	for _, entry := range e.Path {
		templates = append(templates, entry.Repo, entry.Path)
	}
	return templates
}

// distinct drops repeats in place and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
