package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/engine/names"
	"github.com/paddock-run/paddock/spec"
)

func hasHostname(resource *spec.Resource) bool {
	return resource.Hostname != "" && resource.StandIn == ""
}

func (p *Project) nameRequest(file *spec.Project) names.Request {
	return names.Request{Project: p.ID, Name: file.Name, TLS: file.HTTPS, Prefer: func() string {
		location := p.Location()
		label := cmp.Or(file.Name, filepath.Base(checkout.MainDir(location.Dir)))
		if here := checkout.Of(location.Dir); !here.IsMain() {
			// A worktree of shop is often in a folder such as shop-search.
			label += "-" + strings.TrimPrefix(spec.Label(filepath.Base(here.Root)), spec.Label(label)+"-")
		}
		if location.Path != location.Dir && location.Path != location.File {
			label += "-check"
		}
		return label
	}}
}

// leaseNames keeps the project's domain for it, if the file uses one.
func (p *Project) leaseNames(file *spec.Project) error {
	if !slices.ContainsFunc(file.Resources, hasHostname) {
		return nil
	}
	return p.shared.Names.Lease(p.nameRequest(file))
}

// leaseFirstName is for a file that is not applied, which must not take away the names of one that is.
func (p *Project) leaseFirstName(file *spec.Project) error {
	if needed, _ := p.NeedsProxy(); needed {
		return nil
	}
	return p.leaseNames(file)
}

// publicURL is empty for a resource that has no hostname.
func (p *Project) publicURL(file *spec.Project, resource *spec.Resource) string {
	if resource.StandIn == spec.StandInShared && resource.Hostname != "" {
		if main, err := p.main(); err == nil && main.State().Spec.Resource(resource.ID) != nil {
			return main.publicURL(main.State().Spec, main.State().Spec.Resource(resource.ID))
		}
	}
	if !hasHostname(resource) {
		return ""
	}
	return p.shared.Names.URL(p.nameRequest(file), resource.Hostname)
}

// NeedsProxy reports whether something with a hostname is wanted, and whether by TLS.
func (p *Project) NeedsProxy() (needed, tls bool) {
	state := p.State()
	needed = slices.ContainsFunc(state.Spec.Resources, func(r *spec.Resource) bool { return hasHostname(r) && state.IsWanted(r.ID) })
	return needed, needed && state.Spec.HTTPS
}

// Named returns the id of the resource with this hostname, or "".
func (p *Project) Named(hostname string) string {
	for _, resource := range p.State().Spec.Resources {
		if hasHostname(resource) && resource.Hostname == hostname {
			return resource.ID
		}
	}
	return ""
}

// Focus has plain localhost lead to a resource.
func (p *Project) Focus(_ context.Context, selection api.Selection) (api.Focused, error) {
	file := p.State().Spec
	ids, err := file.Select(selection.Names)
	ids = slices.DeleteFunc(ids, func(id string) bool { return !hasHostname(file.Resource(id)) })
	switch {
	case err != nil || len(ids) == 0:
		return api.Focused{}, api.Usagef("%s has no hostname here, as last applied; give it `hostname: true`, and run `paddock up -d`", selection.Names[0])
	case len(ids) > 1:
		return api.Focused{}, api.Usagef("focus takes one process; name one of %s", strings.Join(ids, ", "))
	}
	focused := api.Focused{Project: p.Location().Path, ID: ids[0], URL: p.shared.Names.FocusURL(file.HTTPS)}
	return focused, p.shared.Names.SetFocus(names.Focus{Project: p.ID, ID: ids[0]})
}
