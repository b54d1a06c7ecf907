package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/internal/engine/runners"
	"github.com/paddock-run/paddock/internal/engine/standin"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// main returns the project in the main checkout, for one in a linked worktree.
func (p *Project) main() (*Project, error) {
	location := p.Location()
	dir := checkout.MainDir(location.Dir)
	if dir == location.Dir {
		return nil, errors.New("its repository has no main checkout")
	}
	main, err := p.shared.Find(spec.LocationOf(filepath.Join(dir, filepath.Base(location.File))))
	if err == nil && !main.IsStored() {
		return nil, errors.New("the main checkout has never run")
	}
	return main, err
}

func (p *Project) mainForStandIns() (standin.Main, error) {
	main, err := p.main()
	if err != nil {
		return nil, err
	}
	return main, nil
}

func (p *Project) sourceInMain(id, kindName string) (kind.Source, error) {
	main, err := p.main()
	if err != nil {
		return kind.Source{}, err
	}
	return main.Source(id, kindName)
}

// Source returns one of the project's resources as applied, for its worktrees.
func (p *Project) Source(id, kindName string) (kind.Source, error) {
	state := p.State()
	resource := state.Spec.Resource(id)
	runner, known := runners.As[kind.Runner](p.runners, kindName)
	if resource == nil || resource.Kind != kindName || !known {
		return kind.Source{}, errors.New("the main checkout has never run it")
	}
	_, state.Caller = orApplied(state, nil, nil)
	// A lease that it lacks is taken for good, since the worktree is about to use it.
	r := p.resolving.Resolver(state.Clone(), p.shared.Leases)
	r.KeepLeases = true
	return kind.Source{Resource: resource, Scope: r.ScopeOf(id), Runner: runner}, nil
}

// View returns how the project stands.
func (p *Project) View() *reconcile.View { return p.view() }

// Want keeps a resource running for a worktree, beyond any foreground `up`.
func (p *Project) Want(ctx context.Context, id string) error {
	// Looked at in use, it cannot be about to fall asleep. One that has begun to is still live for a while.
	defer p.Use()()
	if state := p.State(); !state.Asleep && state.Wanted[id].Detached && p.view().Resources[id].Live {
		return nil
	}
	request := api.ApplyRequest{Selection: api.Selection{Names: []string{id}}, Mode: desired.ModeJoin}
	_, err := p.apply(ctx, p.proposer(request), func(desired.State) bool { return true })
	return err
}

// worktreeFor returns what a scope must know of a linked worktree.
func (p *Project) worktreeFor(file *spec.Project) *resolve.Worktree {
	here := checkout.Of(p.Location().Dir)
	ports := sync.OnceValue(func() map[int]string { return p.foreignPorts(file) })
	folders := sync.OnceValue(func() []string { return p.foreignFolders(file) })
	keepsData := func(id string) bool {
		return file.Resource(id) != nil && p.shared.Kinds.Traits(file.Resource(id)).HasContents
	}
	foreign := func(name, value string, dataOnly bool) string {
		for _, port := range resolve.PortsIn(name, value) {
			if id := ports()[port]; id != "" && (!dataOnly || keepsData(id)) {
				return fmt.Sprintf("port %d, which is that of %s in another checkout", port, id)
			}
		}
		if strings.Contains(value, p.shared.Settings.DataDir) || !dataOnly && strings.Contains(value, "/") {
			for _, folder := range folders() {
				if strings.Contains(value+"/", folder+"/") {
					return "the path of another checkout's data"
				}
			}
		}
		return ""
	}
	return &resolve.Worktree{Holds: here.Holds, Borrowed: here.Borrowed, Foreign: foreign}
}

// foreignPorts maps those of the repository's other checkouts to their resources, less those of what is shared.
func (p *Project) foreignPorts(file *spec.Project) map[int]string {
	ports := map[int]string{}
	maps.Copy(ports, file.Linked.MainPorts)
	entries, repository := p.shared.Checkouts.Entries(), checkout.Of(p.Location().Dir).Repository
	for _, lease := range p.shared.Leases.All() {
		if lease.Project != p.ID && entries[lease.Project].Repository == repository && !slices.Contains(file.Worktrees.Share, lease.ID) {
			ports[lease.Port] = lease.ID
		}
	}
	main, err := p.main()
	if err != nil {
		return ports
	}
	r := main.dryResolver(main.State())
	for _, resource := range main.State().Spec.Resources {
		traits := p.shared.Kinds.Traits(resource)
		if traits.External || slices.Contains(file.Worktrees.Share, resource.ID) {
			continue
		}
		for _, port := range resource.Ports {
			ports[port.Fixed] = resource.ID
		}
		// Only its kind knows the port of a server that was there before paddock.
		if port, err := strconv.Atoi(r.ValueOf(resource.ID, spec.Reference{Resource: resource.ID, Field: "port"})); err == nil {
			ports[port] = resource.ID
		}
	}
	delete(ports, 0)
	return ports
}

func (p *Project) foreignFolders(file *spec.Project) (folders []string) {
	for _, item := range p.shared.Data.All() {
		if item.ProjectID != p.ID && !slices.Contains(file.Worktrees.Share, item.ID) {
			folders = append(folders, item.Path)
		}
	}
	return folders
}

// checkout goes by what was last seen, for a folder that is gone.
func (p *Project) checkout(isGone bool) *api.Checkout {
	if entry := p.shared.Checkouts.Entries()[p.ID]; isGone && entry.Repository != "" {
		return &api.Checkout{Repository: entry.Repository, Within: filepath.Join(entry.Evidence.Within, entry.Evidence.File), Branch: entry.Branch, Main: entry.GitDir == entry.Repository, Removed: true}
	}
	if here := checkout.Of(p.Location().Dir); !isGone && here.Root != "" {
		within, _ := filepath.Rel(here.Root, p.Location().Path)
		return &api.Checkout{Repository: here.Repository, Within: within, Branch: here.Branch(), Main: here.IsMain()}
	}
	return nil
}

// removalCheck is how often a running worktree looks whether it is still there.
const removalCheck = 3 * time.Second

// stopOnceRemoved returns when the project is closed.
func (p *Project) stopOnceRemoved() {
	// `git worktree move` passes through a moment in which it seems gone.
	for looks := 0; ; {
		select {
		case <-p.ctx.Done():
			return
		case <-time.After(removalCheck):
		}
		if len(p.State().Wanted) == 0 {
			continue
		}
		// Its old path may soon be another worktree's, where nothing of it must start.
		if now, _ := p.shared.Checkouts.Whereabouts(p.Location()); now.Path != p.Location().Path {
			_, _ = p.shared.Find(now)
		}
		if !p.shared.Checkouts.IsRemoved(p.ID) {
			looks = 0
		} else if looks++; looks > 1 {
			p.notify("", "this worktree has been removed, so it stops; its data is kept until `paddock prune --data`")
			_ = p.StopAndWait(p.ctx, api.StopRequest{Down: true})
		}
	}
}
