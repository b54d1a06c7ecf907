package mcp

import (
	"context"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

type diffArgs struct {
	ProjectID string `json:"project_id,omitempty" jsonschema:"A project's id from list_applications. Default: the project of the agent's folder, else the only one."`
}

type plan struct {
	ProjectID   string             `json:"project_id"`
	Valid       bool               `json:"valid" jsonschema:"False if the file has errors, and then there are no changes."`
	Diagnostics []spec.Diagnostic  `json:"diagnostics"`
	Changes     []reconcile.Change `json:"changes"`
	Notes       []api.Note         `json:"notes,omitempty"`
	Truncated   bool               `json:"truncated"`
}

func (t tools) diff(ctx context.Context, args diffArgs) (plan, error) {
	location, err := t.project(ctx, args.ProjectID)
	if err != nil {
		return plan{}, err
	}
	file, diagnostics := checkout.Load(location.File, t.settings.StopGrace)
	var planned api.Plan
	if file != nil {
		request := api.ApplyRequest{Selection: api.Selection{Location: location, Spec: file}, Mode: api.ModeUp}
		if planned, err = t.service.Plan(ctx, request); err != nil {
			return plan{}, err
		}
	}
	for i := range diagnostics {
		diagnostics[i].Message = clip(diagnostics[i].Message)
	}
	var b budget
	result := plan{ProjectID: location.ID(), Valid: file != nil, Changes: fit(&b, mapped(planned.Changes, shownChange)), Diagnostics: fit(&b, diagnostics)}
	result.Notes = fit(&b, planned.Notes)
	result.Truncated = b.exceeded
	return result, nil
}

func shownChange(change reconcile.Change) reconcile.Change {
	change.Reason = clip(change.Reason)
	change.Fields = mapped(change.Fields, func(field reconcile.FieldChange) reconcile.FieldChange {
		return reconcile.FieldChange{Path: field.Path, From: shownValue(field.Path, field.From), To: shownValue(field.Path, field.To)}
	})
	return change
}

// shownValue is stricter than the CLI, which prints a variable that is written out in the file.
func shownValue(path string, value *string) *string {
	switch {
	case value == nil:
		return nil
	case strings.HasPrefix(path, "env."):
		return new("(secret)")
	default:
		return new(clip(redact.Text(*value)))
	}
}

func (t tools) project(ctx context.Context, id string) (spec.Location, error) {
	if t.home.Path != "" && (id == "" || id == t.home.ID()) {
		return t.home, nil
	}
	projects, err := t.projects(ctx)
	if err != nil {
		return spec.Location{}, err
	}
	for _, project := range projects {
		if project.Location.ID() == id || id == "" && len(projects) == 1 {
			return project.Location, nil
		}
	}
	return spec.Location{}, api.Usagef("project_id must be the id of one of the %d projects in list_applications", len(projects))
}
