//go:build unix

package process

import (
	"slices"
	"time"

	"github.com/paddock-run/paddock/runtime/watch"
)

// A baseline is how the watched files stood at a start, for a supervisor that
// comes later to tell what it has missed. An earlier release recorded none.
type baseline struct {
	At time.Time `json:"at"`
	// Names is a sum of their names. It is empty until they have been listed.
	Names string `json:"names,omitempty"`
	// Own is what the process is known to write itself.
	Own []ownOutput `json:"own,omitempty"`
}

// patterns returns those of a policy, less what the process writes.
func (b baseline) patterns(p policy) []string {
	patterns := slices.Clone(p.Watch)
	for _, own := range b.Own {
		patterns = append(patterns, "!"+own.Glob)
	}
	return patterns
}

// watchFiles restarts the process when its files change from now on.
func (in *instance) watchFiles() {
	l := in.record.Get().Launch
	var unwatch func()
	if len(l.Policy.Watch) > 0 {
		var err error
		unwatch, err = in.host.Watcher.Sources(l.Repo, l.Policy.Watch, func(paths []string) {
			in.host.Guard(in.id, func() { in.filesChanged(paths) })
		})
		if err != nil {
			in.host.Notify(in.id, "will not restart when its files change: "+err.Error())
		}
	}
	in.unwatch()
	in.cancelWatch = unwatch
}

func (in *instance) unwatch() {
	if in.cancelWatch != nil {
		in.cancelWatch()
	}
}

// rewatch follows an update of the policy.
func (in *instance) rewatch(before policy) {
	if slices.Equal(before.Watch, in.record.Get().Launch.Policy.Watch) && in.cancelWatch != nil {
		return
	}
	in.watchFiles()
	in.takeBaseline()
}

func (in *instance) filesChanged(paths []string) {
	paths, found := in.loop.sift(paths, in.record.Get().StartedAt, time.Now())
	for _, own := range found {
		in.host.Notify(in.id, own.String())
	}
	if len(found) > 0 {
		in.takeBaseline()
	}
	if len(paths) > 0 {
		in.host.Restart(in.id, describeChange(paths[0]))
	}
}

func describeChange(path string) string {
	if path == "." {
		return "a watched file changed"
	}
	return path + " changed"
}

// takeBaseline lists the files in the background, so that a large tree delays no start.
func (in *instance) takeBaseline() {
	l := in.record.Get().Launch
	if len(l.Policy.Watch) == 0 {
		in.record.Set(func(rec *record) { rec.Watched = nil })
		return
	}
	unlisted := &baseline{At: time.Now(), Own: in.loop.known()}
	in.record.Set(func(rec *record) { rec.Watched = unlisted })
	go in.host.Guard(in.id, func() {
		listed := *unlisted
		// With an error there is no sum, and only a removal can be missed.
		_, listed.Names, _ = watch.SourcesSince(l.Repo, listed.patterns(l.Policy), time.Time{})
		in.record.Set(func(rec *record) {
			if rec.Watched == unlisted {
				rec.Watched = &listed
			}
		})
		in.saveOrWarn()
	})
}

// resumeWatching is for an adopted process. The watch comes first, so that no save falls between the two.
func (in *instance) resumeWatching() {
	rec := in.record.Get()
	if len(rec.Launch.Policy.Watch) == 0 {
		return
	}
	if rec.Watched != nil {
		in.loop.remember(rec.Watched.Own)
	}
	in.watchFiles()
	if rec.Watched == nil {
		in.takeBaseline()
	}
	if missed := in.noteMissedChange(rec); missed != "" && !rec.durable() {
		in.host.Notify(in.id, missed+"; restarting")
	}
}

// noteMissedChange marks the process as outdated if a watched file has changed since its baseline.
func (in *instance) noteMissedChange(rec record) (missed string) {
	before := rec.Watched
	if before == nil || rec.Stopping {
		return ""
	}
	written, names, err := watch.SourcesSince(rec.Launch.Repo, before.patterns(rec.Launch.Policy), before.At)
	switch {
	case err != nil:
		// What runs in a folder that was deleted keeps running.
	case len(written) > 0:
		missed = written[0] + " changed while no supervisor ran"
	case before.Names != "" && names != before.Names:
		missed = "a watched file was moved or removed while no supervisor ran"
	}
	in.record.Set(func(rec *record) { rec.Now.Outdated = missed })
	return missed
}
