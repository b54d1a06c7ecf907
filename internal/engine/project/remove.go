package project

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/spec"
)

// deleting keeps the deletion of a project's data and files apart from its applies. A stop takes no part.
type deleting struct {
	// gate is held to delete, and shared to commit an apply.
	gate sync.RWMutex
	// staging is held by a pull.
	staging sync.Mutex
	// discarding makes the ends of a throwaway project take turns.
	discarding sync.Mutex
	// discards counts those under way: the project wants nothing some time before its files are gone.
	discards atomic.Int32
}

// DeleteData deletes one item of the project's data, unless its resource is wanted.
func (p *Project) DeleteData(item api.StoredData) error {
	p.deleting.gate.Lock()
	defer p.deleting.gate.Unlock()
	if got := p.runners.Observe()[item.ID]; !item.Replaced && (p.State().IsWanted(item.ID) || got.Live) {
		return api.Refusef("%s of %s was started again meanwhile, so it is kept", item.ID, item.Project)
	}
	return p.shared.Data.Delete(item)
}

// NamedFolders returns those that the project's resources work in, by the applied file and by the one on disk.
func (p *Project) NamedFolders() (folders []string) {
	state := p.State()
	saved, _ := checkout.Load(p.Location().File, 0)
	for _, file := range []*spec.Project{state.Spec, cmp.Or(saved, &spec.Project{})} {
		state.Spec = file
		scope := p.dryResolver(state).Scope
		for _, resource := range file.Resources {
			if outline := p.shared.Kinds.Outline(resource); outline.Dir != "" && len(outline.Repo.References()) == 0 {
				if folder, err := scope.From(resource.Source).Path(outline.Repo, outline.Dir); err == nil {
					folders = append(folders, folder)
				}
			}
		}
	}
	return folders
}

// Leftovers says what Remove would stop and free.
func (p *Project) Leftovers() api.Pruned {
	report := api.Pruned{Path: p.Location().Path, Stopped: []string{}, Ports: []int{}}
	have := p.runners.Observe()
	for _, resource := range p.known(nil).Resources {
		if have[resource.ID].Live {
			report.Stopped = append(report.Stopped, resource.ID)
		}
	}
	for _, lease := range p.shared.Leases.Of(p.ID) {
		report.Ports = append(report.Ports, lease.Port)
	}
	return report
}

// Remove stops the project, frees its leases, and drops its state and logs. Its data stays.
func (p *Project) Remove(ctx context.Context) error {
	if err := p.StopAndWait(ctx, api.StopRequest{Down: true}); err != nil {
		return err
	}
	p.deleting.gate.Lock()
	defer p.deleting.gate.Unlock()
	if err := p.forgetAll(ctx); err != nil {
		return err
	}
	shared := p.shared
	shared.Leases.Release(func(lease leases.Lease) bool { return lease.Project == p.ID })
	change := p.store.Begin()
	defer change.End()
	defer shared.Changed()
	return failures.Join(shared.Leases.Flush(), shared.Names.Release(p.ID), shared.Logs.Remove(p.ID), os.RemoveAll(shared.Settings.PassedSteps(p.ID)), change.RemoveFiles())
}

// forgetAll empties the file, so that the loop forgets the finished jobs that `down` keeps.
func (p *Project) forgetAll(ctx context.Context) error {
	change := p.store.Begin()
	if len(change.Before.Wanted) > 0 {
		change.End()
		return errors.New("it was started again meanwhile")
	}
	change.Next = desired.State{}.Clone()
	change.CommitUnsaved()
	traces := p.loop.Converge().Resources
	change.End()
	return p.awaitGone(ctx, api.Goal{Down: slices.Collect(maps.Keys(traces))})
}

// Discard stops a throwaway project and deletes all trace of it, its data too.
func (p *Project) Discard(context.Context, api.Selection) (struct{}, error) {
	p.deleting.discarding.Lock()
	defer p.deleting.discarding.Unlock()
	if !p.State().IsThrowaway() {
		return struct{}{}, nil
	}
	p.deleting.discards.Add(1)
	defer p.shared.Removed(p.ID)
	defer p.deleting.discards.Add(-1)

	// It goes on if the client leaves, and is forced since nothing that it holds is to be kept.
	var failed failures.List
	failed.Add(p.StopAndWait(p.ctx, api.StopRequest{Down: true, Force: true}))
	for _, item := range p.shared.Data.List(func(item api.StoredData) bool { return item.ProjectID == p.ID }) {
		failed.Add(p.shared.Data.Delete(item))
	}
	if err := failed.Err(); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, p.Remove(p.ctx)
}
