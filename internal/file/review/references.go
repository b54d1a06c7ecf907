package review

import (
	"cmp"
	"slices"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/spec"
)

// indirectCauses lists what restarts a resource though its own text has not changed.
func (c comparison) indirectCauses(now *spec.Resource) (causes []string) {
	before := c.before[now.ID].References()
	for _, reference := range now.References() {
		if slices.Contains(before, reference) && c.meaning(c.base, c.before, reference) != c.meaning(c.head, c.after, reference) {
			causes = append(causes, reference.String())
		}
	}
	if !c.kinds.Traits(now).HasInputs {
		return causes
	}
	for _, id := range c.head.WithNeeds(now.Needs) {
		if c.before[id] == nil {
			continue
		}
		oldNoun, old := c.contents(c.before[id])
		newNoun, latest := c.contents(c.after[id])
		if old != latest {
			causes = append(causes, "the "+cmp.Or(newNoun, oldNoun)+" of "+id)
		}
	}
	return causes
}

func (c comparison) contents(resource *spec.Resource) (noun, text string) {
	if reviewer, ok := c.kinds[resource.Kind].(kind.Reviewer); ok {
		return reviewer.Contents(resource)
	}
	return "", ""
}

// meaning returns all that the value of a reference depends on in the file.
func (c comparison) meaning(project *spec.Project, resources map[string]*spec.Resource, reference spec.Reference) (text string) {
	resource := resources[reference.Resource]
	switch {
	case reference.Resource == "" && reference.Field == "name":
		return project.Name
	case resource == nil:
		return ""
	}
	switch reference.Field {
	case "host":
		text = resource.Kind
	case "dir":
		outline := c.kinds.Outline(resource)
		text = kind.WrittenPath(outline.Repo, outline.Dir)
	case "port", "ports", "url":
		if i := slices.IndexFunc(resource.Ports, func(p spec.Port) bool { return p.Name == reference.Name }); i >= 0 {
			text = kind.WrittenPort(resource.Ports[i])
		}
		if reference.Field == "url" {
			text += " " + c.kinds.MainEndpoint(resource).Scheme
		}
	}
	if reviewer, ok := c.kinds[resource.Kind].(kind.Reviewer); ok {
		text += "\x00" + reviewer.Meaning(resource, reference)
	}
	return text
}
