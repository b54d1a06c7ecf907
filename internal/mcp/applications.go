package mcp

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

type summary struct {
	ApplicationID string      `json:"application_id"`
	Name          string      `json:"name"`
	Kind          string      `json:"kind" jsonschema:"application, process, postgres or dev_daemon"`
	Description   string      `json:"description,omitempty"`
	Project       api.Project `json:"project"`
	Status        string      `json:"status" jsonschema:"ready, partial, starting, stopping, failed or stopped"`
	ProcessCount  int         `json:"process_count"`
	ReadyCount    int         `json:"ready_count" jsonschema:"Processes that are ready, and jobs that are done."`
}

type listArgs struct {
	ProjectID string `json:"project_id,omitempty" jsonschema:"List only this project's."`
}

type applicationList struct {
	Applications []summary `json:"applications"`
	Warnings     []string  `json:"warnings,omitempty"`
	Truncated    bool      `json:"truncated"`
}

func (t tools) listApplications(ctx context.Context, args listArgs) (list applicationList, err error) {
	projects, err := t.projects(ctx)
	if err != nil {
		return list, err
	}
	statuses, err := client.Call(ctx, t.service, api.StatusAll, struct{}{})
	if err != nil {
		return list, err
	}
	if t.home.Path != "" && (len(projects) == 0 || projects[0].Location.Path != t.home.Path) {
		list.Warnings = append(list.Warnings, t.notApplied())
	}
	states := map[string]map[string]api.Resource{}
	for _, status := range statuses {
		if t.isInReach(status.Project.ID) {
			states[status.Project.ID], list.Warnings = byID(status.Resources), append(list.Warnings, status.Warnings...)
		}
	}
	for _, project := range projects {
		if id := project.Location.ID(); args.ProjectID == "" || args.ProjectID == id {
			for _, application := range applicationsOf(project) {
				list.Applications = append(list.Applications, summarize(application, states[id]))
			}
		}
	}
	var b budget
	list.Warnings, list.Applications = fit(&b, list.Warnings), fit(&b, list.Applications)
	list.Truncated = b.exceeded
	return list, nil
}

func applicationsOf(project api.Selection) (applications []target) {
	positions := map[string]int{}
	for _, resource := range project.Spec.Resources {
		name := api.ApplicationOf(resource.ID)
		if _, seen := positions[name]; !seen {
			positions[name] = len(applications)
			applications = append(applications, target{location: project.Location, applied: project.Spec, name: name})
		}
		application := &applications[positions[name]]
		application.resources = append(application.resources, resource)
	}
	return applications
}

func summarize(application target, states map[string]api.Resource) summary {
	location, first := application.location, application.resources[0]
	s := summary{
		ApplicationID: api.ApplicationID(location.ID(), application.name), Name: application.name, Kind: first.Kind, Description: first.Description,
		Project:      api.Project{ID: location.ID(), Name: cmp.Or(application.applied.Name, filepath.Base(location.Dir)), Path: location.Path},
		ProcessCount: len(application.resources),
	}
	if i := slices.IndexFunc(application.applied.Applications, func(a spec.Application) bool { return a.Name == application.name }); i >= 0 {
		s.Kind, s.Description = "application", application.applied.Applications[i].Description
	}
	counts := api.Tally{}
	for _, resource := range application.resources {
		counts.Add(states[resource.ID].State, resource.Enabled || resource.EnabledInApplication)
	}
	s.Description, s.Status, s.ReadyCount = clip(s.Description), counts.Status(), counts[reconcile.Ready]+counts[reconcile.Done]
	if s.Status == string(reconcile.Asleep) {
		// Clients were written against a fixed list of words.
		s.Status = string(reconcile.Stopped)
	}
	return s
}

type processDetail struct {
	api.Resource
	Description   string   `json:"description,omitempty"`
	Enabled       bool     `json:"enabled"`
	Needs         []string `json:"needs,omitempty"`
	Command       string   `json:"command,omitempty" jsonschema:"As the file has it, with references unexpanded."`
	Repo          string   `json:"repo,omitempty" jsonschema:"Relative to the project's folder."`
	Dir           string   `json:"dir,omitempty" jsonschema:"Relative to repo."`
	Image         string   `json:"image,omitempty" jsonschema:"A container's, unless it is built."`
	UptimeSeconds *int     `json:"uptime_seconds"`
}

type applicationDetail struct {
	summary
	Processes []processDetail `json:"processes"`
	Truncated bool            `json:"truncated"`
}

func (t tools) getApplication(ctx context.Context, args applicationArgs) (applicationDetail, error) {
	application, err := t.application(ctx, args.ApplicationID)
	if err != nil {
		return applicationDetail{}, err
	}
	states, err := t.states(ctx, application.location)
	if err != nil {
		return applicationDetail{}, err
	}
	var b budget
	processes := fit(&b, mapped(application.resources, func(r *spec.Resource) processDetail { return detail(r, states[r.ID]) }))
	return applicationDetail{summarize(application, states), processes, b.exceeded}, nil
}

func detail(declared *spec.Resource, state api.Resource) processDetail {
	d := processDetail{Resource: state, Description: clip(declared.Description), Enabled: declared.Enabled, Needs: declared.Needs}
	if process := declared.Process; process != nil {
		d.Command = clip(redact.Command(process.Command))
		d.Repo, d.Dir = string(process.Repo), string(process.Dir)
	}
	if container := declared.Container; container != nil {
		d.Command, d.Image = clip(redact.Command(container.Command)), clip(string(container.Image))
	}
	if state.StartedAt != nil {
		d.UptimeSeconds = new(int(time.Since(*state.StartedAt).Seconds()))
	}
	return d
}
