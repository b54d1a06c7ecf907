//go:build unix

package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

// staged is a whole copy, laid out like its home, which the next start swaps in.
func (h dataHome) staged() dataHome { return dataHome(filepath.Join(string(h), "staged")) }

// A source is a process's data in the main checkout.
type source struct {
	kind.Source
	runner *runner
	home   dataHome
}

// source returns why there is none, if so.
func (r *runner) source(id string) (source, error) {
	main, err := r.host.Source(id, spec.KindProcess)
	if err != nil {
		return source{}, err
	}
	s := source{Source: main, runner: main.Runner.(*runner)}
	s.home = s.runner.home(id)
	if isNew, err := s.home.isNew(); isNew || err != nil || !main.Resource.Process.Data {
		return s, errors.New("the main checkout has no data for it")
	}
	return s, nil
}

func (s source) isRunning() bool {
	got, _ := s.runner.Observe(s.Resource.ID)
	return got.Live
}

// copyableSource is source, and also says why the data cannot be copied as things stand.
func (r *runner) copyableSource(resource *spec.Resource) (source, error) {
	if !resource.Process.Data {
		return source{}, errors.New("it has no data")
	}
	s, err := r.source(resource.ID)
	switch {
	case err != nil:
		return s, err
	case s.Resource.Process.Uses != resource.Process.Uses:
		return s, errors.New("the main checkout's is of another preset")
	case s.isRunning() && resource.Process.Copy.IsZero():
		return s, errors.New("the main checkout's is running, and it has no `copy` command; stop that one and run `paddock pull`")
	case s.isRunning():
		return s, nil
	}
	if link := disk.LinkOut(s.home.files()); link != "" {
		return s, fmt.Errorf("the main checkout's has a link out of its folder, %s", link)
	}
	return s, nil
}

// HasNewData implements kind.Copier.
func (r *runner) HasNewData(definition kind.Definition) bool {
	if !definition.Process.Data {
		return false
	}
	home := r.home(definition.ID)
	isNew, _ := home.isNew()
	return isNew && !home.hasStaged()
}

func (h dataHome) hasStaged() bool {
	_, err := os.Stat(h.staged().files())
	return err == nil
}

// MeasureSource implements kind.Copier.
func (r *runner) MeasureSource(definition kind.Definition) (int64, error) {
	s, err := r.copyableSource(definition.Resource)
	if err != nil {
		return 0, err
	}
	return disk.Usage(s.home.files()), nil
}

// Stage implements kind.Copier.
func (r *runner) Stage(ctx context.Context, definition kind.Definition) error {
	s, err := r.copyableSource(definition.Resource)
	if err != nil {
		return err
	}
	l, home := definition.Launch.(launch), r.home(definition.ID)
	building := dataHome(filepath.Join(string(home), "copying"))
	if err := failures.Join(os.MkdirAll(string(home), 0o700), home.copyErrand().Finish()); err != nil {
		return err
	}
	record := l.data.record
	record.Epoch = kind.NewEpoch()
	if record.Password != "" {
		record.Password = s.runner.password(s.Scope, s.Resource).Text
	}
	fill := func() error {
		if err := state.Save(building.recordPath(), record); err != nil {
			return err
		}
		var starts int64
		if err := probes.Poll(ctx, func() bool {
			starts = s.runner.startsOf(definition.ID).Load()
			got, _ := s.runner.Observe(definition.ID)
			return starts%2 == 0 && got.State != reconcile.Starting && got.State != reconcile.Stopping
		}); err != nil {
			return err
		}
		if s.isRunning() && len(l.data.copy) > 0 {
			return r.copyByCommand(ctx, definition.ID, l, s, building.files())
		}
		wasRunning := s.isRunning()
		err := disk.CopyTree(ctx, s.home.files(), building.files())
		if wasRunning || s.runner.startsOf(definition.ID).Load() != starts {
			return kind.ErrSourceChanged
		}
		return err
	}
	err = r.host.Copy(definition.ID, string(building), disk.Usage(s.home.files()), func() error { return disk.SyncFilled(string(building), fill) })
	if err != nil {
		return err
	}
	if err := r.Unstage(definition); err != nil {
		return err
	}
	return os.Rename(string(building), string(home.staged()))
}

// Unstage implements kind.Copier.
func (r *runner) Unstage(definition kind.Definition) error {
	return disk.Discard(string(r.home(definition.ID).staged()))
}

// startsOf counts each start of a process with data twice: as it begins, and once it shows as running.
func (r *runner) startsOf(id string) *atomic.Int64 {
	count, _ := r.starts.LoadOrStore(id, &atomic.Int64{})
	return count.(*atomic.Int64)
}

func (h dataHome) copyErrand() unit.Errand {
	return unit.Errand{Note: filepath.Join(string(h), "copier")}
}

func (r *runner) copyByCommand(ctx context.Context, id string, l launch, s source, to string) error {
	variables, masks := resolve.Variables(l.Env.Strings()), l.Masks.Strings()
	for name, field := range map[string]string{"URL": "url", "PORT": "port", "USER": "user", "PASSWORD": "password", "DATA_DIR": "data"} {
		// One with no port has no url either.
		if value, err := s.runner.Refer(s.Scope, s.Resource, spec.Reference{Field: field}); err == nil {
			variables["SOURCE_"+name], masks = value.Text, append(masks, value.Masks...)
		}
	}
	variables["DATA_DIR"] = to
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	command := l.command(l.data.copy)
	command.Env = resolve.Environment{All: variables}.List()
	return r.runFiller(ctx, id, "copy", r.home(id).copyErrand(), command, masks)
}

// fillFromMain stages a copy for new data. If none can be made, it says why and the data starts empty.
func (r *runner) fillFromMain(ctx context.Context, definition kind.Definition) error {
	if !definition.Launch.(launch).data.copies || !r.HasNewData(definition) {
		return nil
	}
	if _, err := r.copyableSource(definition.Resource); err != nil {
		r.host.Notify(definition.ID, "starts empty, since "+err.Error())
		return nil
	}
	err := r.Stage(ctx, definition)
	if err != nil && ctx.Err() == nil {
		return setupError{err}
	}
	return err
}

// swapIn makes a staged copy the data. It can be cut short and repeated.
func (r *runner) swapIn(id string) error {
	h := r.home(id)
	if !h.hasStaged() {
		return nil
	}
	isNew, err := h.isNew()
	if err == nil && isNew {
		err = disk.RemoveAll(h.files())
	} else if err == nil {
		err = r.host.SetAside(id, h.files(), string(h), kind.Pulled)
	}
	if err != nil {
		return err
	}
	if err := failures.Join(state.Save(h.recordPath(), h.record()), os.RemoveAll(h.unfinishedMark())); err != nil {
		return err
	}
	if err := os.Rename(h.staged().files(), h.files()); err != nil {
		return err
	}
	return os.RemoveAll(string(h.staged()))
}
