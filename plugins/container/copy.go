//go:build unix

package container

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/plugins/container/internal/engine"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// newNames returns those of a container's volumes that the checkout does not have yet.
func (r *runner) newNames(definition kind.Definition) []string {
	all := r.volumes()
	return slices.DeleteFunc(volumeNames(definition), func(name string) bool {
		_, found := newest(all, name, staged, inUse)
		return found
	})
}

func volumeNames(definition kind.Definition) (names []string) {
	for _, volume := range definition.Container.NamedVolumes() {
		names = append(names, volume.Name)
	}
	return slices.Compact(names)
}

// HasNewData implements kind.Copier.
func (r *runner) HasNewData(definition kind.Definition) bool { return len(r.newNames(definition)) > 0 }

// sources returns the main checkout's runner and its volumes of these names, or why there are none.
func (r *runner) sources(definition kind.Definition, names []string) (main *runner, found []volume, err error) {
	source, err := r.host.Source(definition.ID, spec.KindContainer)
	if err != nil {
		return nil, nil, err
	}
	e, err := r.findEngine(context.Background(), definition.Launch.(launch).caller)
	if err != nil {
		return nil, nil, err
	}
	main = source.Runner.(*runner)
	for _, name := range names {
		v, exists := newest(main.volumes(), name, inUse)
		if exists {
			if exists, err = e.HasVolume(context.Background(), v.inEngine()); err != nil {
				return nil, nil, err
			}
		}
		if exists {
			found = append(found, v)
		}
	}
	if len(found) == 0 {
		return nil, nil, fmt.Errorf("the main checkout has no volume for it in %s", e.Name())
	}
	return main, found, nil
}

// MeasureSource implements kind.Copier.
func (r *runner) MeasureSource(definition kind.Definition) (bytes int64, err error) {
	_, found, err := r.sources(definition, volumeNames(definition))
	for _, v := range found {
		bytes += v.Engine.VolumeSize(context.Background(), v.inEngine())
	}
	return bytes, err
}

// Stage implements kind.Copier.
func (r *runner) Stage(ctx context.Context, definition kind.Definition) error {
	l := definition.Launch.(launch)
	main, found, err := r.sources(definition, volumeNames(definition))
	if err != nil {
		return err
	}
	e, err := r.findEngine(ctx, l.caller)
	if err == nil {
		_, err = r.ensureImage(ctx, e, definition.ID, l)
	}
	if err != nil {
		return err
	}
	done, err := r.volumeTurn.take(ctx)
	if err != nil {
		return err
	}
	defer done()
	return r.stage(ctx, e, definition, main, found)
}

// Unstage implements kind.Copier. It also deletes what a copy that was cut short has left.
func (r *runner) Unstage(definition kind.Definition) error { return r.unstage(volumeNames(definition)) }

func (r *runner) unstage(names []string) error {
	var failed failures.List
	for _, v := range r.volumes() {
		if v.State != inUse && slices.Contains(names, v.Name) {
			failed.Add(v.delete(context.Background()))
		}
	}
	return failed.Err()
}

// errCannotPause is for an engine without control groups, as rootless ones may be.
var errCannotPause = errors.New("the main checkout's is running, and cannot be paused for a copy; stop that one and run `paddock pull`")

// fillFromMain stages copies for new volumes. If none can be made, it says why and they start empty.
func (r *runner) fillFromMain(ctx context.Context, e engine.Engine, definition kind.Definition) error {
	names := r.newNames(definition)
	if !definition.Launch.(launch).copies || len(names) == 0 {
		return nil
	}
	main, found, err := r.sources(definition, names)
	if _, isSilent := errors.AsType[engine.SilentError](err); isSilent {
		return err
	}
	if err == nil {
		if err = r.stage(ctx, e, definition, main, found); err == nil {
			return nil
		} else if !errors.Is(err, errCannotPause) {
			return lastingError{err}
		}
	}
	r.host.Notify(definition.ID, "starts empty, since "+err.Error())
	return nil
}

// stage copies volumes while the containers that mount them are paused, so that the copies are of one instant.
func (r *runner) stage(ctx context.Context, e engine.Engine, definition kind.Definition, main *runner, sources []volume) error {
	var names []string
	for _, source := range sources {
		names = append(names, source.Name)
	}
	if err := r.unstage(names); err != nil {
		return err
	}
	release, err := main.holdStill(ctx, sources)
	if err != nil {
		return err
	}
	defer release()
	var copies []volume
	for _, source := range sources {
		v := r.newVolume(e, definition, source.Name, filling)
		r.host.Notify(definition.ID, "copying the main checkout's volume "+source.Name)
		if err = v.save(); err == nil {
			err = e.CopyVolume(ctx, source.inEngine(), v.inEngine(), definition.Launch.(launch).run.Image, &progress{host: r.host, id: definition.ID, toldAt: time.Now()})
		}
		if err != nil {
			return failures.Join(fmt.Errorf("cannot copy the main checkout's data: %w", err), r.unstage(names))
		}
		copies = append(copies, v)
	}
	for _, v := range copies {
		v.State = staged
		if err := v.save(); err != nil {
			return err
		}
	}
	return nil
}

// holdStill pauses the containers that mount some volumes, and keeps others from starting, until release is called.
func (r *runner) holdStill(ctx context.Context, volumes []volume) (release func(), err error) {
	done, err := r.volumeTurn.take(ctx)
	if err != nil {
		return nil, err
	}
	var paused []*instance
	release = func() {
		for _, in := range paused {
			r.thaw(in)
		}
		done()
	}
	for _, in := range r.all() {
		mounts := func(v volume) bool { return slices.Contains(in.record.Get().Volumes, v.inEngine()) }
		if !slices.ContainsFunc(volumes, mounts) || !r.awaitRunning(ctx, in) {
			continue
		}
		// Stored first, so that the next supervisor lets it go on if this one dies.
		in.record.Set(func(rec *record) { rec.PausedForCopy = true })
		rec := in.record.Get()
		paused = append(paused, in)
		if err = in.record.Save(); err == nil && rec.Engine.Pause(context.WithoutCancel(ctx), rec.Seen.ID) != nil {
			err = errCannotPause
		}
		if err != nil {
			release()
			return nil, err
		}
	}
	return release, nil
}

// awaitRunning waits out a start that is under way, and reports whether the container then runs.
func (r *runner) awaitRunning(ctx context.Context, in *instance) bool {
	_ = probes.Poll(ctx, func() bool {
		got, _ := r.clients.Observe(in.id)
		rec := in.record.Get()
		return r.get(in.id) != in || rec.Seen.State == engine.Running || rec.Seen.State == engine.Paused || got.PID == 0 && !rec.Starting
	})
	return in.record.Get().Seen.State == engine.Running
}

func (r *runner) thaw(in *instance) {
	rec := in.record.Get()
	_ = rec.Engine.Unpause(context.Background(), rec.Seen.ID)
	_, _ = r.look(context.Background(), rec.Engine, 0)
	in.record.Change(func(rec *record) { rec.PausedForCopy = false })
	_ = in.record.Save()
}

// progress counts the bytes of a copy, and tells of them now and then.
type progress struct {
	host   kind.Host
	id     string
	bytes  uint64
	toldAt time.Time
}

func (p *progress) Write(data []byte) (int, error) {
	p.bytes += uint64(len(data))
	if time.Since(p.toldAt) > 2*time.Second {
		p.toldAt = time.Now()
		p.host.Notify(p.id, "copied "+humanize.IBytes(p.bytes))
	}
	return len(data), nil
}
