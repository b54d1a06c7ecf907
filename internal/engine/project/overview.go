package project

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/base/errorline"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// Overview is Status with what the file says of each resource. It leaves the warnings for a command to tell.
func (p *Project) Overview(ctx context.Context, file *spec.Project, table *ProcessTable) api.Overview {
	known, applied, view := p.known(file), p.State(), p.view()
	var ids []string
	for _, resource := range known.Resources {
		ids = append(ids, resource.ID)
	}
	status := p.status(file, ids, table, slices.Concat(p.shared.Warnings.peek(), p.warnings.peek()))
	overview := api.Overview{
		Project: status.Project, Warnings: status.Warnings,
		Edited: file != nil && !maps.Equal(definitions(file), definitions(applied.Spec)),
	}
	scope := p.dryResolver(applied).Scope
	for _, resource := range status.Resources {
		declared := known.Resource(resource.ID)
		if resource.StartedAt != nil {
			declared = cmp.Or(applied.Spec.Resource(resource.ID), declared)
		}
		detail := p.detail(resource, declared, scope)
		if resource.State == reconcile.Crashed {
			detail.LastError = p.lastError(ctx, resource.ID, view.Resources[resource.ID].Observed)
		}
		overview.Resources = append(overview.Resources, detail)
	}
	return overview
}

func (p *Project) detail(resource api.Resource, declared *spec.Resource, scope *resolve.Scope) api.Detail {
	kinds := p.shared.Kinds
	traits, outline := kinds.Traits(declared), kinds.Outline(declared)
	detail := api.Detail{
		Resource: resource, Description: declared.Description, Enabled: declared.Enabled || declared.EnabledInApplication,
		Needs: declared.Needs, Job: traits.Job, Page: kinds.MainEndpoint(declared).Page,
		Schedule: traits.Schedule, ReplicaOf: declared.ReplicaOf, HasData: traits.HasContents, Shared: declared.StandIn == spec.StandInShared,
	}
	if !outline.Command.IsZero() || outline.Summary != "" {
		detail.Command = cmp.Or(outline.Summary, redact.Command(outline.Command))
	}
	if outline.Dir != "" && !traits.External {
		detail.Dir, _ = scope.From(declared.Source).Path(outline.Repo, outline.Dir)
	}
	return detail
}

// definitions are compared as they are stored, where an empty list is an absent one.
func definitions(file *spec.Project) map[string]string {
	all := map[string]string{}
	for _, resource := range file.Resources {
		text, _ := json.Marshal(resource)
		all[resource.ID] = string(text)
	}
	return all
}

// lastError is the line that its runner chose when it saw the exit. If none saw it, the log is searched.
func (p *Project) lastError(ctx context.Context, id string, got reconcile.Observed) string {
	if got.ErrorLine != "" || got.ExitCode != nil || got.StartedAt.IsZero() {
		return got.ErrorLine
	}
	return errorline.Likely(errorline.Read(ctx, p.shared.Logs, p.ID, id, got.StartedAt))
}

// Summary is the project at a glance.
func (p *Project) Summary(ctx context.Context, table *ProcessTable) api.ProjectSummary {
	overview, tally := p.Overview(ctx, nil, table), api.Tally{}
	summary := api.ProjectSummary{Project: overview.Project, Location: p.Location()}
	for _, r := range overview.Resources {
		tally.Add(r.State, r.Enabled)
		summary.Resources = append(summary.Resources, api.ResourceSummary{ID: r.ID, State: r.State, Crash: p.crashes.last(r.ID), PublicURL: api.Value(r.PublicURL)})
	}
	summary.Status = tally.Status()
	return summary
}
