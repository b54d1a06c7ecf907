package project

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// watches follows what changes a desired state unasked: the end of a foreground `up`, and a saved file.
type watches struct {
	// updating makes updates take turns, and guards the three fields below it.
	updating     sync.Mutex
	holders      map[probes.Identity]bool
	unwatchFiles func()

	borrowers                map[probes.Identity]bool
	awaitRemoval, scheduling sync.Once
	// reapplying makes saved files take turns, and guards saveFailed.
	reapplying sync.Mutex
	// saveFailed is whether the last thing said of a saved file was an error.
	saveFailed bool
}

// updateWatches brings the watches in line with the present state.
func (p *Project) updateWatches() {
	w := &p.watches
	w.updating.Lock()
	defer w.updating.Unlock()
	state := p.State()
	if err := p.shared.UpdateProxy(p); err != nil {
		p.warnings.AddOnce(err)
	}
	p.watchUsage(state)
	p.watchSchedules(state)
	p.watchLoans(state)
	if state.Spec.Linked != nil {
		w.awaitRemoval.Do(func() { go p.stopOnceRemoved() })
	}
	holders := state.Holders()
	for holder := range holders {
		if !w.holders[holder] {
			go p.releaseAtExit(holder)
		}
	}
	w.holders = holders

	previous := w.unwatchFiles
	w.unwatchFiles = nil
	if len(state.Watchers) > 0 {
		var err error
		w.unwatchFiles, err = p.shared.Watcher.Files(p.sourceFiles(state), func(path string) { go p.reapply(path) })
		if err != nil {
			p.warnings.Add(fmt.Errorf("will not apply the file when it is saved: %w", err))
		}
	}
	if previous != nil {
		previous()
	}
}

// releaseAtExit ties a hold to the process and not to a connection, so that
// it also holds while there is no supervisor to connect to.
func (p *Project) releaseAtExit(holder probes.Identity) {
	if _, _, err := probes.AwaitExit(p.ctx, holder); err != nil {
		return
	}
	if p.State().ThrowawayOf == holder {
		// Nobody is left to tell of a failure; `status --all` shows what remains.
		_, _ = p.Discard(p.ctx, api.Selection{})
		return
	}
	change := p.store.Begin()
	defer change.End()
	if change.Next.Holders()[holder] {
		change.Next.Release(holder)
		p.commitLess(change)
	}
}

func (p *Project) sourceFiles(state desired.State) []string {
	file, scope := p.Location().File, p.dryResolver(state).Scope
	files := append([]string{file, spec.OverrideFile(file)}, scope.EnvFiles(state.Spec.Environment)...)
	for _, included := range state.Spec.Included {
		files = append(files, scope.From(included.File).EnvFiles(included.Environment)...)
	}
	for _, source := range state.Spec.Sources {
		files = append(files, resolve.PathFrom(filepath.Dir(file), source, ""))
	}
	for _, resource := range state.Spec.Resources {
		if state.IsWanted(resource.ID) {
			files = append(files, scope.From(resource.Source).EnvFiles(p.shared.Kinds.Outline(resource).Environment)...)
		}
	}
	// A FIFO is written to each time that it is read, which is no edit.
	isPipe := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode()&fs.ModeNamedPipe != 0
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(files))), isPipe)
}

// reapply makes each watching `up` again, now that a file has been saved.
func (p *Project) reapply(saved string) {
	p.watches.reapplying.Lock()
	defer p.watches.reapplying.Unlock()
	name, failedBefore := filepath.Base(saved), p.watches.saveFailed
	p.watches.saveFailed = false
	for _, watcher := range p.State().Watchers {
		file, diagnostics := checkout.Load(p.Location().File, watcher.StopGrace)
		if diagnostics.HasErrors() {
			p.notify("", name+" changed, but nothing was applied:\n"+diagnostics.Error())
			p.watches.saveFailed = true
			return
		}
		ids := p.dropRemoved(watcher.IDs, file)
		if len(ids) == 0 && len(watcher.IDs) > 0 {
			continue
		}
		request := api.ApplyRequest{Selection: api.Selection{Spec: file, Names: ids}, Mode: desired.ModeReapply, Holder: watcher.Holder}
		accepted, err := p.apply(p.ctx, p.proposer(request), func(state desired.State) bool { return state.HasWatcher(watcher) })
		switch {
		case err != nil:
			p.notify("", name+" changed, but cannot be applied: "+err.Error())
			p.watches.saveFailed = true
		case len(accepted.Changes) > 0:
			p.notices.post(api.Notice{Text: name + " changed", Changes: accepted.Changes})
		case failedBefore:
			p.notify("", name+" is valid again, and there is nothing to apply")
		}
	}
}

// dropRemoved stops those of ids that have left the file, and returns the rest.
func (p *Project) dropRemoved(ids []string, file *spec.Project) []string {
	isRemoved := func(id string) bool { return file.Resource(id) == nil }
	if slices.ContainsFunc(ids, isRemoved) {
		change := p.store.Begin()
		defer change.End()
		maps.DeleteFunc(change.Next.Wanted, func(id string, _ desired.Want) bool { return slices.Contains(ids, id) && isRemoved(id) })
		p.commitLess(change)
	}
	return slices.DeleteFunc(slices.Clone(ids), isRemoved)
}
