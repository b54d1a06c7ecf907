//go:build unix

package ppd

import (
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/install"
)

// watchPlugins watches the plugins of the present launch, in place of any before.
func (in *instance) watchPlugins() {
	var cancels []func()
	for _, dir := range in.record.Get().Launch.Plugins {
		cancel, err := in.host.Watcher.Globs(dir, install.Watched, func(string) { in.reloadChanged() })
		if err != nil {
			in.host.Notify(in.id, err.Error())
			continue
		}
		cancels = append(cancels, cancel)
	}
	in.replaceWatches(cancels)
}

func (in *instance) unwatchPlugins() { in.replaceWatches(nil) }

func (in *instance) replaceWatches(cancels []func()) {
	for _, cancel := range api.Value(in.unwatch.Swap(&cancels)) {
		cancel()
	}
}

// reloadChanged converges again if a plugin's files are not those that were loaded.
func (in *instance) reloadChanged() {
	in.host.Guard(in.id, func() {
		in.converging.Lock()
		defer in.converging.Unlock()
		rec := in.record.Get()
		sources, err := rec.Launch.sources()
		changed := func(source install.Source) bool { return rec.Installed[source.ID].Digest != digestOf(source) }
		if rec.Stopping || !rec.Converged || err == nil && rec.Problem == "" && !slices.ContainsFunc(sources, changed) {
			return
		}
		// A save says nothing of the workspace, and to ask about it takes a slow call.
		if rec.Problem == "" {
			rec.Launch.Workspace = ""
		}
		if problem := in.converge(in.ctx, rec.Launch); in.ctx.Err() == nil {
			in.change(func(rec *record) { rec.Problem = problem })
		}
	})
}
