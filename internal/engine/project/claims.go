package project

import (
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/ports"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// HolderOf returns the id of the resource that holds a port, or "".
func (p *Project) HolderOf(port int) string { return ports.HolderOf(p.runners.Observe(), port) }

// Claims returns what can tie a process to one of the project's resources.
func (p *Project) Claims(table *probes.Table) (claims []ports.Claim) {
	path := p.Location().Path
	for id, got := range p.runners.Observe() {
		secrets := runners.Ask(p.runners, got.Kind, id, func(runner kind.SecretHolder) []string { return runner.Secrets(id) })
		claim := ports.Claim{Project: path, ProjectID: p.ID, ID: id, Members: p.runners.Members(got.Kind, id, table), Secrets: secrets}
		if got.PID != 0 && p.shared.Kinds.Traits(&spec.Resource{ID: id, Kind: got.Kind}).Forwarded {
			claim.Forwarded = slices.Collect(maps.Values(got.Ports))
		}
		claims = append(claims, claim)
	}
	state := p.State()
	scope := p.dryResolver(state).Scope
	for _, resource := range state.Spec.Resources {
		outline := p.shared.Kinds.Outline(resource)
		if outline.Command.IsZero() {
			continue
		}
		if repo, err := scope.From(resource.Source).Path(outline.Repo); err == nil {
			claims = append(claims, ports.Claim{Project: path, ProjectID: p.ID, ID: resource.ID, Repo: repo, Ports: resource.Ports})
		}
	}
	return claims
}
