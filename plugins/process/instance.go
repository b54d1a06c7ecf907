//go:build unix

package process

import (
	"context"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/unit"
)

// An instance is one start of a process, from its spawn until it is forgotten.
type instance struct {
	host   kind.Host
	dir    string
	id     string
	record *kind.Record[record]
	// unit is nil for something that is run elsewhere.
	unit *unit.Unit
	// remove is the runner's.
	remove func(ctx context.Context, id string) error

	// life waits for the end, and probing for readiness.
	life, probing task
	logProbe      logProbe
	// keeping sees to it that the keeper holds its terminal, if it has one.
	keeping task
	// proofs is used only by whatever probes, and probeNow ends its pause.
	proofs   map[int]portProof
	probeNow chan struct{}
	// named holds the identities of the detached processes that the user was told of.
	named sync.Map
	// cancelWatch is used only by the loop's operations, which take turns. It is nil with no watch.
	cancelWatch func()
	loop        *loopDetector
}

func (r *runner) newInstance(rec record) *instance {
	rec.Now.Health = reconcile.Starting
	in := &instance{host: r.host, dir: r.dir, id: rec.ID, remove: r.remove, record: kind.NewRecord(r.host, r.dir, rec.ID, rec)}
	in.probeNow, in.loop = make(chan struct{}, 1), r.loopOf(rec.ID)
	guard := func(work func()) { r.host.Guard(rec.ID, work) }
	in.life.guard, in.probing.guard, in.keeping.guard = guard, guard, guard
	return in
}

func (in *instance) save() error {
	if end := in.record.Get().Ending; end == nil || !end.Cleared {
		return in.record.Save()
	}
	// The record may outlast `down`; the caller's environment must not.
	in.record.Set(func(rec *record) { rec.Launch.Env, rec.Launch.Masks = nil, nil })
	return in.record.Rewrite()
}

// saveOrWarn is for facts that can be found again by looking, so that a full
// disk does not get in the way of a stop.
func (in *instance) saveOrWarn() {
	if err := in.save(); err != nil {
		in.host.Notify(in.id, err.Error())
	}
}

// Observe implements kind.Instance.
func (in *instance) Observe() reconcile.Observed {
	rec := in.record.Get()
	got, hasProbe := rec.Observed(), !rec.Launch.Policy.Probe.isNone()
	got.State, got.Reason, got.PID, got.Live = rec.Now.Health, rec.Now.Reason, rec.Now.PID, true
	got.Ports, got.Timeout, got.Unproven = rec.Launch.Ports, rec.Launch.Policy.Timeout, !hasProbe && !rec.Launch.Job
	got.Outdated, got.Unconfirmed = rec.Now.Outdated, hasProbe && !rec.Now.AskedAt.IsZero()
	if rec.Launch.Job && !hasProbe && got.Reason == "" {
		got.Reason = "running"
	}
	if end := rec.Ending; end != nil {
		got.State, got.Reason, got.PID, got.Live, got.RetryAt = reconcile.Crashed, end.Reason, 0, !end.Cleared, end.RetryAt
		got.Finished, got.ErrorLine = rec.finished(), end.ErrorLine
		if end.succeeded() {
			got.State = reconcile.Done
		}
		// A job that waits for its first time has not exited.
		if end.Exit.Known && rec.Handle.Leader.PID != 0 {
			got.ExitCode = &end.Exit.Code
		}
	}
	if rec.Stopping {
		got.State, got.Reason, got.Live = reconcile.Stopping, rec.Now.Reason, true
	}
	return got
}

func (in *instance) setReason(reason string) {
	in.record.Change(func(rec *record) { rec.Now.Reason = reason })
}

func (in *instance) spawn() error {
	if err := in.save(); err != nil {
		return err
	}
	rec := in.record.Get()
	l := rec.Launch
	in.watchFiles()
	in.takeBaseline()
	in.logProbe.expect(l.Policy.Probe.Log)
	if len(l.Args) > 0 {
		u, err := unit.Spawn(in.dir, rec.Handle, l.command(l.Args), l.input(), l.scope(), in.output())
		if err != nil {
			in.unwatch()
			return err
		}
		in.unit = u
		in.record.Set(func(rec *record) { rec.Handle, rec.Now.PID = u.Handle(), u.Handle().Leader.PID })
		if l.TTY {
			// Once it is kept, its terminal no longer hangs up with the supervisor, so its pid must be known first.
			in.saveOrWarn()
		}
		in.keepTerminal()
	}
	// With no probe it is ready at once, and one save records that with its pid.
	if l.Policy.Probe.isNone() && !l.Job {
		in.record.Set(func(rec *record) { rec.Now.Health, rec.ReadyAt = reconcile.Ready, time.Now() })
	}
	in.saveOrWarn()
	in.supervise(in.awaitAndEnd)
	return nil
}

func (in *instance) output() unit.Output {
	return unit.Output{Stdout: in.logWriter(logs.Stdout), Stderr: in.logWriter(logs.Stderr), Vital: in.logProbe.pending}
}

func (in *instance) logWriter(stream logs.Stream) *logs.Writer {
	return in.host.Logs.Writer(in.host.Project, in.id, stream, logs.WriterOptions{Masks: in.record.Get().Launch.Masks.Strings(), OnLines: in.logProbe.scan})
}

func (in *instance) update(definition kind.Definition) {
	before, policy := in.record.Get().Launch.Policy, definition.Launch.(launch).Policy
	in.record.Change(func(rec *record) {
		rec.Fields, rec.Needs, rec.Launch.Policy = definition.Fields, definition.Needs, policy
	})
	if in.unit != nil {
		in.unit.SetScope(in.record.Get().Launch.scope())
	}
	in.rewatch(before)
	if !before.Probe.equal(policy.Probe) || before.Interval != policy.Interval {
		in.reprobe()
	}
	in.saveOrWarn()
}

// retire ends all that the supervisor does for the instance, and drops its record.
func (in *instance) retire() error {
	in.life.halt()
	in.probing.halt()
	in.unwatch()
	in.dropTerminal()
	if in.unit != nil {
		in.unit.Release()
	}
	return in.record.Remove()
}
