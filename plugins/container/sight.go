//go:build unix

package container

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/paddock-run/paddock/plugins/container/internal/engine"
	"github.com/paddock-run/paddock/runtime/unit"
)

// fresh is how long an answer of the engine serves others who have the same question.
const fresh = 900 * time.Millisecond

// sight is what a project knows of its engine.
type sight struct {
	engines  recent[engine.Engine]
	listings recent[[]engine.Container]

	mu sync.Mutex
	// silent is why the last look failed.
	silent error
	// stop ends the watch, and is nil with none.
	stop func()
}

// findEngine returns the one that has the project's containers or volumes, and else the caller's.
func (r *runner) findEngine(ctx context.Context, caller map[string]string) (engine.Engine, error) {
	recorded, found := r.recordedEngine()
	named := caller[engine.Variable]
	switch {
	case !found:
		return r.sight.engines.get(fmt.Sprint(caller), fresh, func() (engine.Engine, error) { return engine.Find(ctx, caller) })
	case named != "" && named != recorded.Program && filepath.Base(named) != recorded.Name():
		const remedy = "unset it, or first run `paddock down --delete-data`"
		return recorded, fmt.Errorf("%s is %s, but the project's containers or volumes are in %s; %s", engine.Variable, named, recorded.Program, remedy)
	}
	return recorded.For(caller), nil
}

func (r *runner) recordedEngine() (engine.Engine, bool) {
	for _, in := range r.all() {
		return in.record.Get().Engine, true
	}
	for _, v := range r.volumes() {
		return v.Engine, true
	}
	return engine.Engine{}, false
}

// silence returns why the engine of the project's containers cannot be seen, if so.
func (r *runner) silence() error {
	r.sight.mu.Lock()
	defer r.sight.mu.Unlock()
	if r.sight.stop == nil && !r.host.ReadOnly {
		// With no watch, nothing would find out that it is back.
		return nil
	}
	return r.sight.silent
}

// look lists the engine's containers, and notes what it finds.
func (r *runner) look(ctx context.Context, e engine.Engine, maxAge time.Duration) ([]engine.Container, error) {
	return r.sight.listings.get(fmt.Sprint(e), maxAge, func() ([]engine.Container, error) {
		began := time.Now()
		all, err := e.List(context.WithoutCancel(ctx))
		r.sight.mu.Lock()
		r.sight.silent = err
		r.sight.mu.Unlock()
		for _, in := range r.all() {
			if found := in.own(all); err == nil && len(found) > 0 {
				in.note(found[0], began)
			} else if err == nil {
				in.note(engine.Container{}, began)
			}
		}
		r.host.Wake()
		return all, err
	})
}

// own returns those of the containers that have the instance's labels.
func (in *instance) own(all []engine.Container) []engine.Container {
	owner := in.record.Get().Owner
	return slices.DeleteFunc(slices.Clone(all), func(c engine.Container) bool { return c.Owner != owner || c.Resource != in.id })
}

func (in *instance) note(seen engine.Container, at time.Time) {
	in.record.Set(func(rec *record) {
		if at.After(rec.SeenAt) {
			rec.Seen, rec.SeenAt = seen, at
		}
	})
}

// watch follows the engine's events, unless that is being done.
func (r *runner) watch(e engine.Engine, owner string) {
	r.sight.mu.Lock()
	defer r.sight.mu.Unlock()
	if r.sight.stop != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	// The command is made now, so that it asks for all that happens from now on.
	events := e.Events(owner)
	watching.Go(func() { r.host.Guard("", func() { r.followEvents(ctx, e, owner, events) }) })
	r.sight.stop = func() {
		cancel()
		watching.Wait()
	}
}

func (r *runner) stopWatching() {
	r.sight.mu.Lock()
	stop := r.sight.stop
	r.sight.stop = nil
	r.sight.mu.Unlock()
	if stop != nil {
		stop()
	}
}

// followEvents takes the end of the events for a sign that the engine has stopped, and looks until it is back.
func (r *runner) followEvents(ctx context.Context, e engine.Engine, owner string, events unit.Command) {
	errand := unit.Errand{Note: filepath.Join(r.dir, "events")}
	_ = errand.Finish()
	for {
		lines, output := io.Pipe()
		go func() { output.CloseWithError(errand.Run(ctx, events, output)) }()
		r.readEvents(lines)
		for ctx.Err() == nil {
			events = e.Events(owner)
			_, err := r.look(ctx, e, 0)
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
			if err == nil {
				break
			}
		}
		if ctx.Err() != nil {
			return
		}
	}
}

func (r *runner) readEvents(lines io.Reader) {
	for reader := bufio.NewReader(lines); ; {
		line, err := reader.ReadBytes('\n')
		if err != nil {
			return
		}
		changed, ok := engine.ParseEvent(line)
		in := r.get(changed.Resource)
		if !ok || in == nil {
			continue
		}
		// The end of its last container may be told after the next has started.
		if rec := in.record.Get(); changed.Owner == rec.Owner && (changed.State == engine.Running || changed.ID == rec.Seen.ID) {
			in.note(changed, time.Now())
			r.host.Wake()
		}
	}
}

// confirmStart looks until a container is seen to run, in case its event is late or lost.
func (r *runner) confirmStart(in *instance) {
	const pidFileEvery, engineEvery = 10 * time.Millisecond, 2 * time.Second
	for askedAt := time.Now(); ; time.Sleep(pidFileEvery) {
		got, _ := r.clients.Observe(in.id)
		rec := in.record.Get()
		switch id := engine.StartedID(r.pidFile(in.id)); {
		case r.get(in.id) != in || !got.Live || rec.Seen.State == engine.Running:
			return
		case id != "":
			in.note(engine.Container{ID: id, Name: rec.Name, Owner: rec.Owner, Resource: in.id, State: engine.Running}, time.Now())
			r.host.Wake()
		case time.Since(askedAt) > engineEvery:
			askedAt = time.Now()
			_, _ = r.look(context.Background(), rec.Engine, fresh)
		}
	}
}
