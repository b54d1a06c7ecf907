//go:build unix

package ppd

import (
	"context"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/probes"
)

type runner struct {
	host kind.Host
	// dir holds a record of each daemon.
	dir string
	kind.Instances[*instance]
}

// Open implements kind.Kind.
func (Kind) Open(host kind.Host) (kind.Runner, error) { return Open(host) }

// Open finds the dev daemons that a project has left, and goes on following them.
func Open(host kind.Host) (kind.Runner, error) {
	r := &runner{host: host, dir: filepath.Join(host.Dir, "daemons")}
	// After a corrupt record, the next start finds the daemon by ppd's record of it.
	if err := kind.Adopt(host, r.dir, r.adopt); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *runner) adopt(id string, rec record) error {
	// With no record of ppd's it is dead to paddock, and its next start says why.
	running, _ := rec.Launch.store().Load(r.name(id))
	if running == nil {
		running = &daemon.Record{Name: r.name(id), PID: rec.PID, Port: rec.Launch.Port, Home: rec.Launch.Home, KeepHome: rec.Launch.KeepHome}
	}
	// An unfinished start would wait for ever on a stranger that has its pid by now.
	if holder, _ := probes.Lookup(running.PID); holder.Alive() && !running.Live() {
		running.PID = 0
	}
	// A start that nobody saw fail says nothing of the next, so it counts as a death and is tried again.
	if !running.Live() && rec.Failure == "" {
		rec.Converged = true
	}
	r.follow(id, rec, *running)
	return nil
}

func (r *runner) name(id string) string { return daemon.DeclaredName(r.host.Project, id) }

// Members implements kind.Runner.
func (r *runner) Members(id string, table *probes.Table) []probes.Process {
	if in := r.Get(id); in != nil {
		return guard.Members(table, in.daemon.PID, in.daemon.Home)
	}
	return nil
}

// Start implements kind.Runner. It returns once the workspace and the plugins are as declared.
func (r *runner) Start(ctx context.Context, definition kind.Definition) error {
	if err := r.Obstacle(definition); err != nil {
		return err
	}
	id, l := definition.ID, definition.Launch.(launch)
	var last *kind.Server
	// One that died leaves its home to the next.
	if previous := r.Get(id); previous != nil {
		last = new(previous.record.Get().Server)
		previous.retire()
	}
	rec := record{Server: kind.NewServer(definition, last, stableAfter), Launch: l}
	intent := kind.NewRecord(r.host, r.dir, id, rec)
	if err := intent.Save(); err != nil {
		return err
	}
	wanted := daemon.Record{Name: r.name(id), Port: l.Port, Home: l.Home, Project: l.Project, ID: id, KeepHome: l.KeepHome}
	running, started, err := l.store().Start(ctx, wanted)
	if err == nil && !started {
		// It is from a record that was lost, and may have been started with anything.
		if _, err = running.Halt(ctx); err == nil {
			running, _, err = l.store().Start(ctx, wanted)
		}
	}
	if err != nil {
		r.Delete(id)
		return failures.Join(err, intent.Remove())
	}
	rec.PID = running.PID
	in := r.follow(id, rec, running)
	_ = in.record.Save()
	r.host.Wake()
	return in.settle(ctx, definition)
}

// Update implements kind.Runner.
func (r *runner) Update(ctx context.Context, definition kind.Definition) error {
	if in := r.Get(definition.ID); in != nil {
		return in.settle(ctx, definition)
	}
	return nil
}

// Stop implements kind.Runner.
func (r *runner) Stop(ctx context.Context, id string) error {
	in := r.Get(id)
	if in == nil {
		return nil
	}
	in.change(func(rec *record) { rec.Stopping = true })
	in.unwatchPlugins()
	if _, err := in.daemon.Halt(ctx); err != nil {
		return err
	}
	return r.Forget(id)
}

// Forget implements kind.Runner. It clears away the home of a daemon that is gone.
func (r *runner) Forget(id string) error {
	in := r.Get(id)
	if in == nil {
		return nil
	}
	in.retire()
	store, gone := in.record.Get().Launch.store(), in.daemon
	// `ppd daemon down --keep-home` says so in ppd's record.
	if now, _ := store.Load(gone.Name); now != nil {
		gone.KeepHome = now.KeepHome
	}
	if _, err := store.Stop(context.Background(), gone); err != nil {
		r.host.Notify(id, err.Error())
	} else if gone.KeepHome {
		r.host.Notify(id, "kept its home, "+gone.Home)
	}
	if err := in.record.Remove(); err != nil {
		return err
	}
	r.Delete(id)
	return nil
}

// Close implements kind.Runner.
func (r *runner) Close() {
	for _, in := range r.All() {
		in.retire()
	}
}
