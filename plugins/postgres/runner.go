//go:build unix

package postgres

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

const recordFolder = "clusters"

type runner struct {
	host kind.Host
	// dir holds a record of each cluster in use.
	dir string
	kind.Instances[*cluster]
}

// Open implements kind.Kind.
func (Kind) Open(host kind.Host) (kind.Runner, error) { return Open(host) }

// Open finds the clusters that a project was using, and goes on following them.
func Open(host kind.Host) (kind.Runner, error) {
	r := &runner{host: host, dir: filepath.Join(host.Dir, recordFolder)}
	// After a corrupt record, the next start finds the server by its pid file.
	err := kind.Adopt(host, r.dir, func(id string, rec record) error {
		if rec.Boot == probes.BootID() && r.relocate(id, &rec) {
			r.follow(id, rec)
			go r.finishSync(id, rec.DataDir)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// relocate follows a running cluster whose data directory was moved. It reports
// false for the record in a copy of one, which is that of the original's server.
func (r *runner) relocate(id string, rec *record) bool {
	own := filepath.Join(r.place(id).findHome(), "data")
	if !rec.Owned || own == rec.DataDir {
		return true
	}
	rec.DataDir, rec.Path = own, r.logPath(id)
	postmaster, _ := probes.ReadPostmaster(own)
	return postmaster.Running
}

func (r *runner) recordPath(id string) string { return kind.RecordPath(r.dir, id) }

func (r *runner) server(dataDir string) pg.Server {
	return pg.Server{DataDir: dataDir, Timeout: r.host.Settings.ConnectTimeout}
}

// records returns those of every project, by path: several can share an existing cluster.
func (r *runner) records() map[string]record {
	all, projects := map[string]record{}, filepath.Dir(r.host.Dir)
	names, _ := fs.Glob(os.DirFS(projects), "*/"+recordFolder+"/*.json")
	for _, name := range names {
		if rec, err := state.Load[record](filepath.Join(projects, name)); err == nil && rec.Boot == probes.BootID() {
			all[filepath.Join(projects, name)] = rec
		}
	}
	return all
}

// startedHere reports whether paddock started this very server, for any project.
func (r *runner) startedHere(postmaster probes.Postmaster) bool {
	for _, rec := range r.records() {
		if rec.Started == postmaster.Process.Identity {
			return true
		}
	}
	return false
}

func (r *runner) restartSettings(id string) []string {
	if c := r.Get(id); c != nil {
		return c.record.Get().RestartSettings
	}
	return nil
}

// ObserveUnwanted implements kind.Stateful.
func (r *runner) ObserveUnwanted(scope *resolve.Scope, resource *spec.Resource) reconcile.Observed {
	if resource.Postgres == nil {
		return reconcile.Observed{}
	}
	dataDir, err := scope.Path(resource.Postgres.DataDir)
	if resource.Postgres.DataDir == "" {
		dataDir = filepath.Join(r.place(resource.ID).findHome(), "data")
	}
	postmaster, _ := probes.ReadPostmaster(dataDir)
	if err != nil || !postmaster.Running || !filepath.IsAbs(dataDir) {
		return reconcile.Observed{}
	}
	got := record{Server: kind.Server{Converged: true}, Postmaster: postmaster}.observe()
	got.Reason = "running, though this project has not asked for it"
	return got
}

// Members implements kind.Runner.
func (r *runner) Members(id string, table *probes.Table) []probes.Process {
	c := r.Get(id)
	if c == nil {
		return nil
	}
	postmaster, _ := probes.ReadPostmaster(c.record.Get().DataDir)
	if !postmaster.Running {
		return nil
	}
	return slices.Concat([]probes.Process{postmaster.Process}, table.Children(postmaster.Process.PID))
}

// turns makes the projects that share a cluster take turns to start and stop it.
// It maps a data directory to a channel with room for one.
var turns sync.Map

// awaitTurn gives up when ctx ends.
func awaitTurn(ctx context.Context, dataDir string) (done func(), err error) {
	if real, err := filepath.EvalSymlinks(dataDir); err == nil {
		dataDir = real
	}
	stored, _ := turns.LoadOrStore(dataDir, make(chan struct{}, 1))
	turn := stored.(chan struct{})
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Stop implements kind.Runner.
func (r *runner) Stop(ctx context.Context, id string) error {
	c := r.Get(id)
	if c == nil {
		return nil
	}
	rec := c.record.Get()
	// A forced stop still waits its turn: its context has ended only to skip the grace.
	done, _ := awaitTurn(context.WithoutCancel(ctx), rec.DataDir)
	defer done()
	postmaster, _ := probes.ReadPostmaster(rec.DataDir)
	if postmaster.Running {
		rec.Started = c.startedAs(postmaster)
	}
	switch {
	case !rec.Owned && rec.Started != postmaster.Process.Identity && postmaster.Running:
		r.host.Notify(id, "left running, since paddock did not start it")
	case !rec.Owned && rec.Started.Alive() && r.isShared(id, rec):
		r.host.Notify(id, "left running, since another project wants it")
	case rec.Started.PID != 0 || rec.Owned:
		c.change(func(rec *record) { rec.Stopping = true })
		if rec.Owned {
			r.noteContents(ctx, id, rec.DataDir)
		}
		if err := shutDown(ctx, rec.Started, rec.DataDir); err != nil {
			return err
		}
		r.finishSync(id, rec.DataDir)
	}
	return r.Forget(id)
}

func (r *runner) isShared(id string, own record) bool {
	for path, other := range r.records() {
		// The folder may have moved since one of them recorded it.
		sameServer := own.Started.PID != 0 && other.Started == own.Started
		if path != r.recordPath(id) && (sameServer || probes.SameFile(other.DataDir, own.DataDir)) {
			return true
		}
	}
	return false
}

// Forget implements kind.Runner.
func (r *runner) Forget(id string) error {
	c := r.Get(id)
	if c == nil {
		return nil
	}
	c.retire()
	if err := c.record.Remove(); err != nil {
		return err
	}
	r.Delete(id)
	return nil
}

// Close implements kind.Runner.
func (r *runner) Close() {
	for _, c := range r.All() {
		c.retire()
	}
}
