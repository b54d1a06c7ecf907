//go:build unix

package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/base/tail"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
)

// logPath is the server's own log, unless the file names one.
func (r *runner) logPath(id string) string { return filepath.Join(r.host.Dir, recordFolder, id+".log") }

// Start implements kind.Runner. It returns once the contents are as declared. An
// error is something to look at again; what would fail the same way is a crash.
func (r *runner) Start(ctx context.Context, definition kind.Definition) error {
	l := definition.Launch.(launch)
	if err := r.Obstacle(definition); err != nil {
		return err
	}
	var last *kind.Server
	if previous := r.Get(l.id); previous != nil {
		last = new(previous.record.Get().Server)
		if err := r.Forget(l.id); err != nil {
			return err
		}
	}
	c, err := r.launch(ctx, l, record{
		Server: kind.NewServer(definition, last, stableAfter), Boot: probes.BootID(), DataDir: l.dataDir, Owned: l.owned,
		LogFile: kind.LogFile{Path: cmp.Or(l.logFile, r.logPath(l.id))}, Masks: l.passwords(),
	})
	if err != nil || c.record.Get().Failure != "" {
		return err
	}
	defer func() { go r.finishSync(l.id, l.dataDir) }()
	return c.settle(ctx, definition)
}

// launch starts the server, unless it runs already.
func (r *runner) launch(ctx context.Context, l launch, rec record) (*cluster, error) {
	done, err := awaitTurn(ctx, l.dataDir)
	if err != nil {
		return nil, err
	}
	defer done()
	release, err := r.holdVersion(ctx, l)
	if err != nil {
		return nil, err
	}
	defer release()
	rec.LogStart = tail.Size(rec.Path)
	rec.Offset = rec.LogStart
	postmaster, err := probes.ReadPostmaster(l.dataDir)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether it runs: %w", err)
	}
	if postmaster.Running {
		if l.owned || r.startedHere(postmaster) {
			rec.Started = postmaster.Process.Identity
		}
		if err := kind.NewRecord(r.host, r.dir, l.id, rec).Save(); err != nil {
			return nil, err
		}
		return r.follow(l.id, rec), nil
	}
	install, err := l.install()
	who, accountErr := accountFor(l.dataDir)
	if err := failures.Join(err, accountErr); err != nil {
		return nil, err
	}
	if err := clearStale(ctx, l, postmaster); err != nil {
		return nil, err
	}
	if l.owned {
		install, err = r.prepareOwn(ctx, l, who)
	} else {
		err = correctAutoFile(l, who)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil {
		intent := rec
		intent.Spawning = true
		if err := kind.NewRecord(r.host, r.dir, l.id, intent).Save(); err != nil {
			return nil, err
		}
		rec.Started, err = spawn(l, install, who, rec.Path)
	}
	if err != nil {
		rec.Failure = err.Error()
	}
	c := r.follow(l.id, rec)
	// Held until the pid file shows another project that it runs.
	_ = probes.Poll(ctx, func() bool { return c.look().Running || !rec.Started.Alive() })
	if !rec.Started.Alive() && rec.Failure == "" {
		rec.Failure = lastComplaint(rec)
	}
	c.change(func(stored *record) { stored.Failure = rec.Failure })
	return c, nil
}

// prepareOwn readies a cluster of paddock's own to start, and returns the programs for the data that it then has.
func (r *runner) prepareOwn(ctx context.Context, l launch, who account) (install pg.Install, err error) {
	if err := r.setAsideTorn(l); err != nil {
		return install, err
	}
	if err := r.fillFromMain(ctx, l); err != nil {
		return install, err
	}
	if err := r.swapIn(l); err != nil {
		return install, err
	}
	if install, err = l.install(); err != nil {
		return install, err
	}
	if err := r.create(ctx, l, install, who); err != nil {
		return install, err
	}
	_, err = writeSettings(l, who)
	return install, err
}

// lastComplaint returns the server's own words for why it ended.
func lastComplaint(rec record) string {
	var log strings.Builder
	tail.Copy(&log, rec.Path, max(rec.LogStart, tail.Size(rec.Path)-64<<10))
	said := complaint(log.String(), errors.New("its server ended as it started"))
	if strings.Contains(said, "could not create lock file") && strings.Contains(said, ".s.PGSQL") {
		// Debian's default is a folder that only the account postgres can write to.
		said += "; put unix_socket_directories = '/tmp' in its postgresql.conf"
	}
	return said
}

// Update implements kind.Runner.
func (r *runner) Update(ctx context.Context, definition kind.Definition) error {
	if c := r.Get(definition.ID); c != nil {
		return c.settle(ctx, definition)
	}
	return nil
}

// settle waits for the server and brings its contents in line. What goes wrong
// is kept as its state and not returned, so an init script runs once an apply.
func (c *cluster) settle(ctx context.Context, definition kind.Definition) error {
	l, before := definition.Launch.(launch), c.record.Get()
	var postmaster probes.Postmaster
	if err := probes.Poll(ctx, func() bool {
		postmaster = c.look()
		return postmaster.Running && postmaster.Accepting || !postmaster.Running && !before.Started.Alive()
	}); err != nil {
		return err
	}
	var result convergence
	var problem error
	if postmaster.Running {
		c.mask(l.passwords())
		result, problem = c.runner.converge(ctx, l, postmaster.Process.Identity)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(result.pendingRestart) > 0 {
		c.restartFor(result.pendingRestart, postmaster)
	}
	c.look()
	failure := before.Failure
	if !postmaster.Running && !before.Converged {
		failure = lastComplaint(before)
	}
	c.change(func(rec *record) {
		rec.Failure = failure
		rec.Converged, rec.Problem, rec.Needs, rec.Fields = true, "", definition.Needs, slices.Clone(definition.Fields)
		if problem != nil {
			rec.Problem = redact.Values(problem.Error(), rec.Masks)
		}
		if result.restartSettings != nil {
			rec.RestartSettings = result.restartSettings
		}
		markRestartFields(rec.Fields, rec.RestartSettings)
	})
	return nil
}

// restartFor deals with settings that were stored but need a restart, as on an existing cluster.
func (c *cluster) restartFor(settings []string, postmaster probes.Postmaster) {
	why := "PostgreSQL takes " + strings.Join(settings, ", ") + " only as it starts"
	if rec := c.record.Get(); rec.Started == postmaster.Process.Identity && (rec.Owned || !c.runner.isShared(c.id, rec)) {
		c.runner.host.Restart(c.id, why)
	} else {
		c.runner.host.Notify(c.id, why+"; restart the server when it suits its other users")
	}
}

// markRestartFields makes the removal of such a setting a restart too.
func markRestartFields(fields []reconcile.Field, restartSettings []string) {
	for i, field := range fields {
		if name, ok := strings.CutPrefix(field.Path, "settings."); ok {
			fields[i].InPlace = !slices.Contains(restartSettings, name)
		}
	}
}
