package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/paddock-run/paddock/spec"
)

// indirectCauses lists what restarts a resource though its own text has not changed.
func (c comparison) indirectCauses(now *spec.Resource) (causes []string) {
	before := c.before[now.ID].References()
	for _, reference := range now.References() {
		if slices.Contains(before, reference) && meaning(c.base, c.before, reference) != meaning(c.head, c.after, reference) {
			causes = append(causes, reference.String())
		}
	}
	if now.Process == nil || len(now.Process.Inputs) == 0 {
		return causes
	}
	for _, id := range c.head.WithNeeds(now.Needs) {
		if old := c.before[id]; old != nil && contents(old.Postgres) != contents(c.after[id].Postgres) {
			causes = append(causes, "the databases of "+id)
		}
	}
	return causes
}

func contents(p *spec.Postgres) string {
	if p == nil {
		return ""
	}
	text := clean(p.DataDir)
	for _, database := range p.Databases {
		text += " " + database.Name
	}
	return text
}

// meaning returns all that the value of a reference depends on in the file.
func meaning(project *spec.Project, resources map[string]*spec.Resource, reference spec.Reference) string {
	resource := resources[reference.Resource]
	switch {
	case reference.Resource == "" && reference.Field == "name":
		return project.Name
	case resource == nil:
		return ""
	}
	port := ""
	if i := slices.IndexFunc(resource.Ports, func(p spec.Port) bool { return p.Name == reference.Name }); i >= 0 {
		port = portText(resource.Ports[i])
	}
	switch p := resource.Postgres; {
	case reference.Field == "host":
		return resource.Kind
	case reference.Field == "dir" && resource.Process != nil:
		return clean(resource.Process.Repo, resource.Process.Dir)
	case p != nil:
		user, password := credentials(p, reference.Database)
		return map[string]string{
			"port": port, "dir": clean(p.DataDir), "user": user, "password": user + "\x00" + password,
			"url": fmt.Sprint(port, "\x00", user, "\x00", password, "\x00", p.DataDir == ""),
		}[reference.Field]
	case reference.Field == "dir":
		return ""
	default:
		return port
	}
}

func credentials(p *spec.Postgres, database string) (user, password string) {
	user, password = string(p.User), string(p.Password)
	for _, declared := range p.Databases {
		if declared.Name == database && declared.Owner != "" && declared.Owner != user {
			user, password = declared.Owner, ""
		}
	}
	for _, role := range p.Roles {
		if role.Name == user {
			password = cmp.Or(password, string(role.Password))
		}
	}
	return user, password
}
