//go:build unix

package ppd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/internal/ppd/fakeagent"
	"github.com/paddock-run/paddock/internal/ppd/install"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/watch"
)

// installed is what paddock remembers of a plugin that it has put into the daemon.
type installed struct {
	// Digest is that of its files when they were last loaded.
	Digest string `json:"digest,omitempty"`
	// Status is the install's verdict, which knows more than the daemon does.
	Status string `json:"status"`
	// Seen is the sequence number of its last log line that was copied.
	Seen int `json:"seen,omitempty"`
}

// survey asks its questions side by side, since each call takes seconds.
func (in *instance) survey(ctx context.Context, l launch) (repairs []kind.Repair, err error) {
	sources, err := l.sources()
	if err := failures.Join(l.checkWorkspace(), err); err != nil {
		return nil, err
	}
	cli, known := l.store().CLI(in.daemon), in.record.Get().Installed
	var asking sync.WaitGroup
	var plugins []paseo.Plugin
	var pluginsErr error
	if len(sources)+len(known) > 0 {
		asking.Go(func() { plugins, pluginsErr = paseo.Plugins[paseo.Plugin](ctx, cli) })
	}
	isOpen := l.Workspace == ""
	if !isOpen {
		isOpen, err = cli.HasWorkspace(ctx, l.Workspace)
	}
	asking.Wait()
	if err := failures.Join(err, pluginsErr); err != nil {
		return nil, err
	}
	if !isOpen {
		repairs = append(repairs, kind.Repair{FieldChange: reconcile.FieldChange{Path: "workspace", To: &l.Workspace}, Apply: func(ctx context.Context) error {
			_, err := cli.OpenWorkspace(ctx, l.Workspace)
			return err
		}})
	}
	for _, id := range slices.Sorted(maps.Keys(known)) {
		if present := install.Find(plugins, id); present != nil && !slices.ContainsFunc(sources, func(s install.Source) bool { return s.ID == id }) {
			repairs = append(repairs, kind.Repair{FieldChange: reconcile.FieldChange{Path: "plugins." + id, From: &present.Status}, Apply: func(ctx context.Context) error {
				err := cli.Remove(ctx, id)
				if err == nil {
					in.remember(id, nil)
				}
				return err
			}})
		}
	}
	for _, source := range sources {
		present := install.Find(plugins, source.ID)
		if from, differs := standing(source, present, known[source.ID]); differs {
			repairs = append(repairs, kind.Repair{FieldChange: reconcile.FieldChange{Path: "plugins." + source.ID, From: from, To: new(paseo.Running)}, Apply: func(ctx context.Context) error {
				return in.install(ctx, cli, source, present)
			}})
		}
	}
	return repairs, nil
}

// standing says how a plugin differs from its source. Nil is absent.
func standing(source install.Source, present *paseo.Plugin, known installed) (from *string, differs bool) {
	switch {
	case present == nil:
		return nil, true
	case !present.IsFrom(source.Dir):
		return new("installed from elsewhere"), true
	case present.Status != paseo.Running:
		return &present.Status, true
	case known.Digest != digestOf(source):
		return new("its files have changed"), true
	default:
		return &known.Status, known.Status != paseo.Running
	}
}

func digestOf(source install.Source) string {
	digest, _ := watch.Digest(source.Dir, install.Watched)
	return digest
}

func (in *instance) install(ctx context.Context, cli paseo.CLI, source install.Source, present *paseo.Plugin) error {
	if source.Dir == fakeagent.Dir(cli.Home) {
		if err := fakeagent.Write(cli.Home); err != nil {
			return err
		}
	}
	// Taken first, so that a change during the install is seen after it.
	now := installed{Digest: digestOf(source), Seen: in.record.Get().Installed[source.ID].Seen}
	result, err := install.Over(ctx, cli, source, present)
	if err != nil {
		return err
	}
	lines, _ := cli.Logs(ctx, source.ID, now.Seen)
	for _, line := range lines {
		now.Seen = line.Sequence
		_, _ = fmt.Fprintf(in.log, "[%s] %s\n", source.ID, line.Message)
	}
	_, _ = fmt.Fprintln(in.log, result.Report())
	now.Status = result.Status
	in.remember(source.ID, &now)
	if !result.OK() {
		return errors.New("plugin " + result.String())
	}
	return nil
}

func (in *instance) remember(id string, plugin *installed) {
	in.change(func(rec *record) {
		next := map[string]installed{}
		maps.Copy(next, rec.Installed)
		delete(next, id)
		if plugin != nil {
			next[id] = *plugin
		}
		rec.Installed = next
	})
}

// settle waits for the daemon, and brings its contents to a definition.
func (in *instance) settle(ctx context.Context, definition kind.Definition) error {
	if !in.record.Get().Converged {
		if err := in.daemon.AwaitReady(ctx); ctx.Err() != nil {
			return nil
		} else if failure, ok := errors.AsType[*daemon.StartError](err); ok {
			in.change(func(rec *record) { rec.Failure = failure.Problem })
			_, err := in.daemon.Halt(ctx)
			<-in.done
			return err
		}
		// In the log, its start comes before its plugins' lines.
		in.copyOutput()
		in.noteListening(false)
	}
	l := definition.Launch.(launch)
	in.converging.Lock()
	defer in.converging.Unlock()
	before := in.record.Get().Launch
	// The records stay where the daemon's start put them.
	l.Env = before.Env
	if stored, _ := l.store().Load(in.daemon.Name); stored != nil && l.KeepHome != before.KeepHome {
		stored.KeepHome = l.KeepHome
		if err := l.store().Save(*stored); err != nil {
			return err
		}
	}
	in.change(func(rec *record) { rec.Launch = l })
	in.watchPlugins()
	if problem := in.converge(ctx, l); ctx.Err() == nil {
		in.change(func(rec *record) {
			rec.Fields, rec.Needs, rec.Converged, rec.Problem = definition.Fields, definition.Needs, true, problem
		})
	}
	return nil
}

// converge returns what is still amiss. One broken plugin keeps no other from loading.
func (in *instance) converge(ctx context.Context, l launch) (problem string) {
	repairs, err := in.survey(ctx, l)
	var failed failures.List
	failed.Add(err)
	for _, repair := range repairs {
		failed.Add(repair.Apply(ctx))
	}
	if failed.Err() == nil {
		return ""
	}
	return strings.ReplaceAll(failed.Err().Error(), "\n", "; ")
}

// Drift returns where a running daemon differs from its definition, and changes nothing.
func (r *runner) Drift(ctx context.Context, definition kind.Definition) []reconcile.FieldChange {
	in := r.Get(definition.ID)
	if in == nil || !in.record.Get().Converged {
		return nil
	}
	repairs, err := in.survey(ctx, definition.Launch.(launch))
	if err != nil {
		return []reconcile.FieldChange{{Path: "contents", From: new(err.Error()), To: new("as declared")}}
	}
	return in.record.Get().Drift(repairs)
}
