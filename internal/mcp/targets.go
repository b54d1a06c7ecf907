package mcp

import (
	"context"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/spec"
)

type applicationArgs struct {
	ApplicationID string `json:"application_id" jsonschema:"An id from list_applications. A bare name means the project of the agent's folder."`
}

// scopeArgs name an application, or one process of it.
type scopeArgs struct {
	applicationArgs
	ProcessID string `json:"process_id,omitempty" jsonschema:"One process of the application, by id or name. Default: all of them."`
}

// A target is an application, or one process of it, in the last applied file.
type target struct {
	location spec.Location
	// applied may hold passwords, so replies take single fields from it.
	applied *spec.Project
	// name is the application's name, or the process's id.
	name      string
	resources []*spec.Resource
}

// selection leaves the file out, which makes the service use the last applied one.
func (t target) selection() api.Selection {
	return api.Selection{Location: t.location, Names: []string{t.name}}
}

// startable returns the ids that starting the target would name.
func (t target) startable() ([]string, error) { return t.applied.Select([]string{t.name}) }

// projects returns those with an applied file, the agent's own first.
func (t tools) projects(ctx context.Context) ([]api.Selection, error) {
	projects, err := client.Call(ctx, t.service, api.Applied, struct{}{})
	projects = slices.DeleteFunc(projects, func(p api.Selection) bool { return !t.isInReach(p.Location.ID()) })
	if i := slices.IndexFunc(projects, func(p api.Selection) bool { return p.Location.Path == t.home.Path }); i > 0 {
		projects = slices.Concat(projects[i:i+1], projects[:i], projects[i+1:])
	}
	return projects, err
}

func (t tools) notApplied() string {
	return "nothing has been applied in " + t.home.Path + " yet; run `paddock up -d` there"
}

func (t tools) application(ctx context.Context, id string) (target, error) {
	projectID, name, qualified := strings.Cut(id, ":")
	if !qualified && t.home.Path == "" {
		// Even a name that is unique now may be another worktree's.
		return target{}, api.Usagef("%q names no project; take the application_id from list_applications", id)
	} else if !qualified {
		projectID, name = t.home.ID(), id
	}
	projects, err := t.projects(ctx)
	if err != nil {
		return target{}, err
	}
	i := slices.IndexFunc(projects, func(p api.Selection) bool { return p.Location.ID() == projectID })
	if i < 0 && !qualified {
		return target{}, api.Usagef("%s", t.notApplied())
	} else if i < 0 {
		return target{}, api.Usagef("there is no project %q; see list_applications", projectID)
	}
	found := target{location: projects[i].Location, applied: projects[i].Spec, name: name}
	for _, resource := range found.applied.Resources {
		if api.ApplicationOf(resource.ID) == name {
			found.resources = append(found.resources, resource)
		}
	}
	if len(found.resources) == 0 {
		return target{}, api.Usagef("the last applied file of %s has no application %q; see list_applications, and diff for what is not applied", projectID, name)
	}
	return found, nil
}

func (t tools) scope(ctx context.Context, args scopeArgs) (target, error) {
	found, err := t.application(ctx, args.ApplicationID)
	if err != nil || args.ProcessID == "" {
		return found, err
	}
	for _, resource := range found.resources {
		if resource.ID == args.ProcessID || resource.ID == found.name+"/"+args.ProcessID {
			found.name, found.resources = resource.ID, []*spec.Resource{resource}
			return found, nil
		}
	}
	ids := mapped(found.resources, func(r *spec.Resource) string { return r.ID })
	return target{}, api.Usagef("%s has no process %q; it has %s", found.name, args.ProcessID, strings.Join(ids, ", "))
}

// states returns where every resource of a project stands, by id.
func (t tools) states(ctx context.Context, project spec.Location) (map[string]api.Resource, error) {
	status, err := client.Call(ctx, t.service, api.GetStatus, api.Selection{Location: project})
	return byID(status.Resources), err
}

func byID(resources []api.Resource) map[string]api.Resource {
	states := make(map[string]api.Resource, len(resources))
	for _, resource := range resources {
		resource.Reason = clipOptional(resource.Reason)
		states[resource.ID] = resource
	}
	return states
}
