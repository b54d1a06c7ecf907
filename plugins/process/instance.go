//go:build unix

package process

import (
	"cmp"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

// mostAppends covers the saves of an ordinary life, and bounds the size of a record's file.
const mostAppends = 6

// An instance is one start of a process, from its spawn until it is forgotten.
type instance struct {
	host kind.Host
	dir  string
	id   string
	// unit is nil for something that is run elsewhere.
	unit *unit.Unit

	// life waits for the end, and probing for readiness.
	life, probing task
	logProbe      logProbe

	saving sync.Mutex
	// retired keeps a late save from bringing back a record that was removed.
	retired bool
	// appendsLeft counts down to when the record's file is next written anew. It starts
	// at 0, since a death during a first append would leave a file with no whole record.
	appendsLeft int

	mu      sync.Mutex
	record  record
	health  reconcile.State
	reason  string
	pid     int
	unwatch func()
}

func (r *runner) newInstance(rec record) *instance {
	return &instance{host: r.host, dir: r.dir, id: rec.ID, record: rec, health: reconcile.Starting, unwatch: func() {}}
}

func (in *instance) snapshot() record {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.record
}

// change edits the instance and wakes the loop.
func (in *instance) change(edit func()) {
	in.mu.Lock()
	edit()
	in.mu.Unlock()
	in.host.Wake()
}

func (in *instance) save() error {
	in.saving.Lock()
	defer in.saving.Unlock()
	if in.retired || in.host.Evicted.Load() {
		return nil
	}
	rec := in.snapshot()
	if rec.Ending != nil && rec.Ending.Cleared {
		// The record may outlast `down`; the caller's environment must not.
		rec.Launch.Env, rec.Launch.Masks, in.appendsLeft = nil, nil, 0
	}
	write, left := state.Append[record], in.appendsLeft-1
	if left < 0 {
		write, left = state.SaveUnsynced[record], mostAppends
	}
	err := write(kind.RecordPath(in.dir, in.id), rec)
	if in.appendsLeft = left; err != nil {
		in.appendsLeft = 0
	}
	return err
}

// saveOrWarn is for facts that can be found again by looking, so that a full
// disk does not get in the way of a stop.
func (in *instance) saveOrWarn() {
	if err := in.save(); err != nil {
		in.host.Notify(in.id, err.Error())
	}
}

func (in *instance) observe() reconcile.Observed {
	in.mu.Lock()
	defer in.mu.Unlock()
	rec := &in.record
	got := reconcile.Observed{
		Kind: spec.KindProcess, State: in.health, Reason: in.reason, Live: true, PID: in.pid,
		Fields: rec.Fields, Generation: rec.Generation, Needs: rec.Needs, Ports: rec.Launch.Ports,
		StartedAt: rec.StartedAt, Timeout: rec.Launch.Policy.Timeout, Restarts: rec.Restarts,
		Unproven: rec.Launch.Policy.Probe.isNone() && !rec.Launch.Job,
	}
	if rec.Launch.Job && rec.Launch.Policy.Probe.isNone() && got.Reason == "" {
		got.Reason = "running"
	}
	if end := rec.Ending; end != nil {
		got.State, got.Reason, got.PID, got.Live, got.RetryAt = reconcile.Crashed, end.Reason, 0, !end.Cleared, end.RetryAt
		got.Finished = rec.finished()
		if end.succeeded() {
			got.State = reconcile.Done
		}
		if end.Exit.Known {
			got.ExitCode = &end.Exit.Code
		}
	}
	if rec.Stopping {
		got.State, got.Reason, got.Live = reconcile.Stopping, in.reason, true
	}
	return got
}

func (in *instance) spawn() error {
	if err := in.save(); err != nil {
		return err
	}
	l := in.record.Launch
	in.watchFiles()
	in.logProbe.expect(l.Policy.Probe.Log)
	if len(l.Args) > 0 {
		u, err := unit.Spawn(in.dir, in.record.Handle, l.command(l.Args), l.input(), l.scope(), in.output())
		if err != nil {
			in.unwatch()
			return err
		}
		in.unit, in.record.Handle, in.pid = u, u.Handle(), u.Handle().Leader.PID
	}
	// With no probe it is ready at once, and one save records that with its pid.
	if l.Policy.Probe.isNone() && !l.Job {
		in.health, in.record.ReadyAt = reconcile.Ready, time.Now()
	}
	in.supervise()
	return nil
}

func (in *instance) output() unit.Output {
	return unit.Output{Stdout: in.logWriter(logs.Stdout), Stderr: in.logWriter(logs.Stderr), Vital: in.logProbe.pending}
}

func (in *instance) logWriter(stream logs.Stream) *logs.Writer {
	return in.host.Logs.Writer(in.host.Project, in.id, stream, logs.WriterOptions{Masks: in.snapshot().Launch.Masks, OnLines: in.logProbe.scan})
}

func (in *instance) watchFiles() {
	l := in.snapshot().Launch
	unwatch := func() {}
	if len(l.Policy.Watch) > 0 {
		cancel, err := in.host.Watcher.Globs(l.Repo, l.Policy.Watch, func(path string) {
			in.host.Restart(in.id, cmp.Or(path, "a watched file")+" changed")
		})
		if err != nil {
			in.host.Notify(in.id, "will not restart when its files change: "+err.Error())
		} else {
			unwatch = cancel
		}
	}
	in.unwatch()
	in.unwatch = unwatch
}

func (in *instance) update(definition kind.Definition) {
	policy := definition.Launch.(launch).Policy
	var probeChanged bool
	in.change(func() {
		rec := &in.record
		probeChanged = !rec.Launch.Policy.Probe.equal(policy.Probe) || rec.Launch.Policy.Interval != policy.Interval
		rec.Fields, rec.Needs, rec.Launch.Policy = definition.Fields, definition.Needs, policy
	})
	if in.unit != nil {
		in.unit.SetScope(in.snapshot().Launch.scope())
	}
	in.watchFiles()
	if probeChanged {
		in.reprobe()
	}
	in.saveOrWarn()
}

// retire ends all that the supervisor does for the instance.
func (in *instance) retire() {
	in.life.halt()
	in.probing.halt()
	in.unwatch()
	if in.unit != nil {
		in.unit.Release()
	}
	in.saving.Lock()
	defer in.saving.Unlock()
	in.retired = true
}
