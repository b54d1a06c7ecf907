package service

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// attend watches for what changes a desired state unasked: the end of a
// foreground `up`, and a saved file. The caller holds applying.
func (p *project) attend(d desired) {
	for holder := range d.holders() {
		if !p.awaited[holder] {
			p.awaited[holder] = true
			go p.releaseAtExit(holder)
		}
	}
	unwatch := func() {}
	if len(d.Watchers) > 0 {
		cancel, err := p.service.watcher.Files(p.sourceFiles(d), func(path string) { go p.reapply(path) })
		if err != nil {
			p.warnings.add("will not apply the file when it is saved: " + err.Error())
		} else {
			unwatch = cancel
		}
	}
	p.unwatchFiles()
	p.unwatchFiles = unwatch
}

// releaseAtExit ties a hold to the process and not to a connection, so that
// it also holds while there is no supervisor to connect to.
func (p *project) releaseAtExit(holder probes.Identity) {
	if _, _, err := probes.AwaitExit(p.ctx, holder); err != nil {
		return
	}
	if p.current().ThrowawayOf == holder {
		// Nobody is left to tell of a failure; `status --all` shows what remains.
		_ = p.discard()
		return
	}
	p.applying.Lock()
	defer p.applying.Unlock()
	delete(p.awaited, holder)
	if next := p.current().clone(); next.holders()[holder] {
		next.release(holder)
		p.subtract(next)
	}
}

func (p *project) sourceFiles(d desired) []string {
	file := p.location().File
	files := setOf([]string{file, spec.OverrideFile(file)})
	scope := p.resolver(d.clone(), false).scope
	maps.Copy(files, setOf(scope.EnvFiles(d.Spec.Environment)))
	for id := range d.Wanted {
		if process := d.Spec.Resource(id).Process; process != nil {
			maps.Copy(files, setOf(scope.EnvFiles(process.Environment)))
		}
	}
	return slices.Collect(maps.Keys(files))
}

func (p *project) reapply(saved string) {
	p.applying.Lock()
	defer p.applying.Unlock()
	name := filepath.Base(saved)
	failedBefore := p.saveFailed
	p.saveFailed = false
	for _, w := range p.current().Watchers {
		file, diagnostics := spec.Load(p.location().File, spec.Options{Override: true, StopGrace: w.StopGrace})
		if diagnostics.HasErrors() {
			p.notify("", name+" changed, but nothing was applied:\n"+diagnostics.Error())
			p.saveFailed = true
			return
		}
		ids := slices.DeleteFunc(slices.Clone(w.IDs), func(id string) bool { return file.Resource(id) == nil })
		if len(ids) < len(w.IDs) {
			next := p.current().clone()
			maps.DeleteFunc(next.Wanted, func(id string, _ want) bool { return slices.Contains(w.IDs, id) && file.Resource(id) == nil })
			if p.subtract(next); len(ids) == 0 {
				continue
			}
		}
		proposed, err := p.apply(api.ApplyRequest{
			Selection: api.Selection{Spec: file, Names: ids}, Mode: modeReapply, Holder: w.Holder,
		})
		if err != nil {
			p.notify("", name+" changed, but cannot be applied: "+err.Error())
			p.saveFailed = true
		} else if len(proposed.changes) > 0 {
			p.notices.post(api.Notice{Text: name + " changed", Changes: proposed.changes})
		} else if failedBefore {
			p.notify("", name+" is valid again, and there is nothing to apply")
		}
	}
}
