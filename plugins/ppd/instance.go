//go:build unix

package ppd

import (
	"context"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/base/tail"
	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

const (
	// lookEvery is how often the port and the output are looked at. No call to Paseo's slow CLI is made meanwhile.
	lookEvery = 500 * time.Millisecond
	// A daemon that keeps dying sooner than this is given up on.
	stableAfter = time.Minute
	maxRestarts = 5
	// settleLimit is how long `up` waits, installs included.
	settleLimit = 5 * time.Minute
)

// A record is paddock's part of what is stored; ppd's own record says where the daemon is.
type record struct {
	Fields     []reconcile.Field `json:"fields,omitempty"`
	Generation uint64            `json:"generation,omitempty"`
	Needs      []string          `json:"needs,omitempty"`
	Launch     launch            `json:"launch"`
	PID        int               `json:"pid,omitempty"`
	StartedAt  time.Time         `json:"started_at"`
	LogOffset  int64             `json:"log_offset,omitempty"`

	// Installed holds the plugins that paddock has put there, by id. It is replaced, never changed.
	Installed map[string]installed `json:"installed,omitempty"`
	// Converged is true once its contents have been brought in line, or that has failed with Problem.
	Converged bool   `json:"converged,omitempty"`
	Problem   string `json:"problem,omitempty"`
	// Failure is why it did not start.
	Failure       string `json:"failure,omitempty"`
	Restarts      int    `json:"restarts,omitempty"`
	QuickFailures int    `json:"quick_failures,omitempty"`
	Stopping      bool   `json:"stopping,omitempty"`
}

// continueFrom carries the counts over an automatic restart.
func (r *record) continueFrom(previous record) {
	if previous.Generation == r.Generation && previous.Failure == "" {
		if r.Restarts = previous.Restarts + 1; time.Since(previous.StartedAt) < stableAfter {
			r.QuickFailures = previous.QuickFailures + 1
		}
	}
}

// An instance is one start of a dev daemon.
type instance struct {
	runner *runner
	id     string
	daemon daemon.Record
	log    *logs.Writer
	// ctx ends when the instance is retired.
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}

	// converging lets one change of its contents happen at a time.
	converging sync.Mutex

	mu        sync.Mutex
	record    record
	listening bool
	diedAt    time.Time
	unwatch   []func()
}

func (r *runner) follow(id string, rec record, running daemon.Record) *instance {
	in := &instance{runner: r, id: id, daemon: running, record: rec, done: make(chan struct{})}
	in.ctx, in.cancel = context.WithCancel(context.Background())
	wrapper, _ := probes.Lookup(running.PID)
	in.listening = in.isListening()
	if r.host.ReadOnly {
		if close(in.done); !running.Live() {
			in.diedAt = time.Now()
		}
	} else {
		in.log = r.host.Logs.Writer(r.host.Project, id, logs.Stdout, logs.WriterOptions{Masks: rec.Launch.Masks})
		go in.keepLooking(wrapper.Identity)
	}
	r.instances.Put(id, in)
	return in
}

func (in *instance) isListening() bool {
	listeners, _ := probes.Listeners(in.daemon.Port)
	return len(listeners) > 0
}

func (in *instance) keepLooking(wrapper probes.Identity) {
	defer close(in.done)
	defer in.copyOutput()
	if in.snapshot().Converged && wrapper.Alive() {
		in.watchPlugins()
		go in.reloadChanged()
	}
	for wrapper.Alive() {
		tick, cancel := context.WithTimeout(in.ctx, lookEvery)
		_, _, _ = probes.AwaitExit(tick, wrapper)
		if cancel(); in.ctx.Err() != nil {
			return
		}
		in.copyOutput()
		in.noteListening()
	}
	in.unwatchPlugins()
	// The daemon outlives its wrapper, and would hold the port against the next.
	if !in.snapshot().Stopping {
		_, _ = in.daemon.Halt(in.ctx)
	}
	in.mu.Lock()
	in.diedAt = time.Now()
	in.mu.Unlock()
	in.runner.host.Wake()
}

func (in *instance) noteListening() {
	now := in.isListening()
	in.mu.Lock()
	changed := now != in.listening
	in.listening = now
	in.mu.Unlock()
	if changed {
		in.runner.host.Wake()
	}
}

func (in *instance) copyOutput() {
	in.mu.Lock()
	defer in.mu.Unlock()
	if next := tail.Copy(in.log, in.daemon.Output(), in.record.LogOffset); next != in.record.LogOffset {
		in.record.LogOffset = next
		in.save()
	}
}

func (in *instance) snapshot() record {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.record
}

// change edits the record and stores it, as far as the disk allows.
func (in *instance) change(edit func(*record)) {
	in.mu.Lock()
	if edit(&in.record); in.ctx.Err() == nil {
		in.save()
	}
	in.mu.Unlock()
	in.runner.host.Wake()
}

// save is called with mu held.
func (in *instance) save() {
	if !in.runner.host.Evicted.Load() {
		_ = state.SaveUnsynced(in.runner.recordPath(in.id), in.record)
	}
}

// retire ends all work on the daemon, and leaves it as it is.
func (in *instance) retire() {
	in.cancel()
	<-in.done
	in.unwatchPlugins()
	if in.log != nil {
		in.log.Close()
	}
}

func (in *instance) observe() reconcile.Observed {
	in.mu.Lock()
	defer in.mu.Unlock()
	rec := in.record
	got := reconcile.Observed{
		Kind: spec.KindDevDaemon, State: reconcile.Ready, Live: in.diedAt.IsZero(),
		Fields: rec.Fields, Generation: rec.Generation, Needs: rec.Needs, StartedAt: rec.StartedAt, Timeout: settleLimit, Restarts: rec.Restarts,
	}
	if got.Live {
		got.PID, got.Ports = in.daemon.PID, map[string]int{"": in.daemon.Port}
	}
	switch {
	case rec.Stopping:
		got.State, got.Live = reconcile.Stopping, true
	case rec.Failure != "" && !got.Live:
		got.State, got.Reason = reconcile.Crashed, rec.Failure
	case !rec.Converged:
		// If it has died, finishing its start finds out why.
		got.State, got.Unfinished = reconcile.Starting, rec.Failure == ""
		if in.listening {
			got.Reason = "opening its workspace and installing plugins"
		}
	case !got.Live:
		got.State, got.Reason = reconcile.Crashed, "the daemon died"
		if rec.QuickFailures < maxRestarts || in.diedAt.Sub(rec.StartedAt) > stableAfter {
			got.RetryAt = in.diedAt
		}
	case !in.listening:
		got.State, got.Reason = reconcile.Unhealthy, "it has stopped listening; see its log"
	case rec.Problem != "":
		got.State, got.Reason = reconcile.Unhealthy, rec.Problem
	}
	return got
}
