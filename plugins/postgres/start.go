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
	"time"

	"github.com/paddock-run/paddock/internal/base/tail"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/state"
)

// logPath is the server's own log, unless the file names one.
func (r *runner) logPath(id string) string { return filepath.Join(r.host.Dir, recordFolder, id+".log") }

// Start implements kind.Kind. It returns once the contents are as declared. An
// error is something to look at again; what would fail the same way is a crash.
func (r *runner) Start(ctx context.Context, definition kind.Definition) error {
	l := definition.Launch.(launch)
	if err := r.Obstacle(definition); err != nil {
		return err
	}
	rec := record{
		Boot: probes.BootID(), Fields: definition.Fields, Generation: definition.Generation, Needs: definition.Needs,
		DataDir: l.dataDir, Owned: l.owned, LogFile: cmp.Or(l.logFile, r.logPath(l.id)), Masks: l.passwords(), StartedAt: time.Now(),
	}
	if previous := r.clusters.Get(l.id); previous != nil {
		if before := previous.snapshot(); before.Generation == rec.Generation && before.Converged {
			if rec.Restarts = before.Restarts + 1; time.Since(before.StartedAt) < stableAfter {
				rec.QuickFailures = before.QuickFailures + 1
			}
		}
		if err := r.Forget(l.id); err != nil {
			return err
		}
	}
	c, err := r.launch(ctx, l, rec)
	if err != nil || c.snapshot().Failure != "" {
		return err
	}
	return c.settle(ctx, definition)
}

// launch starts the server, unless it runs already.
func (r *runner) launch(ctx context.Context, l launch, rec record) (*cluster, error) {
	defer lockCluster(l.dataDir)()
	rec.LogOffset = tail.Size(rec.LogFile)
	rec.LogStart = rec.LogOffset
	postmaster, err := probes.ReadPostmaster(l.dataDir)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether it runs: %w", err)
	}
	if postmaster.Running {
		if l.owned || r.startedHere(postmaster) {
			rec.Started = postmaster.Process.Identity
		}
		if err := state.SaveUnsynced(r.recordPath(l.id), rec); err != nil {
			return nil, err
		}
		return r.follow(l.id, rec), nil
	}
	install, err := l.install()
	who, accountErr := accountFor(l.dataDir)
	if err := cmp.Or(err, accountErr); err != nil {
		return nil, err
	}
	if err := clearStale(ctx, l.dataDir, postmaster); err != nil {
		return nil, err
	}
	if l.owned {
		if err = r.create(ctx, l, install, who); err == nil {
			_, err = writeSettings(l, who)
		}
	} else {
		err = correctAutoFile(l, who)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if rec.Spawning = err == nil; rec.Spawning {
		if err := state.SaveUnsynced(r.recordPath(l.id), rec); err != nil {
			return nil, err
		}
		rec.Started, err = spawn(l, install, who, rec.LogFile)
	}
	if rec.Spawning = false; err != nil {
		rec.Failure = err.Error()
	}
	c := r.follow(l.id, rec)
	// Held until the pid file shows another project that it runs.
	_ = probes.Poll(ctx, func() bool { return c.look().Running || !rec.Started.Alive() })
	c.change(func(stored *record) {
		if !rec.Started.Alive() && stored.Failure == "" {
			stored.Failure = lastComplaint(rec)
		}
	})
	return c, nil
}

// lastComplaint returns the server's own words for why it ended.
func lastComplaint(rec record) string {
	var log strings.Builder
	tail.Copy(&log, rec.LogFile, max(rec.LogStart, tail.Size(rec.LogFile)-64<<10))
	return complaint(log.String(), errors.New("its server ended as it started"))
}

// Update implements kind.Kind.
func (r *runner) Update(ctx context.Context, definition kind.Definition) error {
	if c := r.clusters.Get(definition.ID); c != nil {
		return c.settle(ctx, definition)
	}
	return nil
}

// settle waits for the server and brings its contents in line. What goes wrong
// is kept as its state and not returned, so an init script runs once an apply.
func (c *cluster) settle(ctx context.Context, definition kind.Definition) error {
	l, before := definition.Launch.(launch), c.snapshot()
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
	c.change(func(rec *record) {
		if !postmaster.Running && !rec.Converged {
			rec.Failure = lastComplaint(before)
		}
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
	if rec := c.snapshot(); rec.Started == postmaster.Process.Identity && (rec.Owned || !c.runner.isShared(c.id, rec)) {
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
