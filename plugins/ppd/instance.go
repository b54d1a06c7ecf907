//go:build unix

package ppd

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
)

const (
	// lookEvery is how often the port and the output are looked at. No call to Paseo's slow CLI is made meanwhile.
	lookEvery = 500 * time.Millisecond
	// A daemon that keeps dying sooner than this is given up on.
	stableAfter = time.Minute
)

// A record is paddock's part of what is stored; ppd's own record says where the daemon is.
type record struct {
	kind.Server
	Launch    launch `json:"launch"`
	PID       int    `json:"pid,omitempty"`
	LogOffset int64  `json:"log_offset,omitempty"`
	// Installed holds the plugins that paddock has put there, by id. It is replaced, never changed.
	Installed map[string]installed `json:"installed,omitempty"`

	Listening bool `json:"-"`
	// WrapperGone is true from the end of its command. The rest of it is ended before DiedAt is set.
	WrapperGone bool `json:"-"`
}

// An instance is one start of a dev daemon.
type instance struct {
	host   kind.Host
	id     string
	daemon daemon.Record
	record *kind.Record[record]
	log    *kind.LogFollower
	// ctx ends when the instance is retired.
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}
	// converging lets one change of its contents happen at a time, and copying one copy of its output.
	converging, copying sync.Mutex

	// unwatch ends the watching of its plugins.
	unwatch atomic.Pointer[[]func()]
}

func (r *runner) follow(id string, rec record, running daemon.Record) *instance {
	wrapper, _ := probes.Lookup(running.PID)
	rec.Listening, rec.WrapperGone = isListening(running.Port, rec.Listening), !wrapper.Alive()
	if r.host.ReadOnly && !running.Live() {
		rec.DiedAt = time.Now()
	}
	in := &instance{
		host: r.host, id: id, daemon: running, record: kind.NewRecord(r.host, r.dir, id, rec),
		log: r.host.FollowLog(id, logs.Stdout, rec.Launch.Masks.Strings()), done: make(chan struct{}),
	}
	in.ctx, in.cancel = context.WithCancel(context.Background())
	r.Put(id, in)
	go func() {
		defer close(in.done)
		if !r.host.ReadOnly {
			r.host.Guard(id, func() { in.keepLooking(wrapper.Identity) })
		}
	}()
	return in
}

// isListening returns what was last known if the look fails.
func isListening(port int, lastKnown bool) bool {
	listeners, err := probes.Listeners(port)
	if err != nil {
		return lastKnown
	}
	return len(listeners) > 0
}

func (in *instance) keepLooking(wrapper probes.Identity) {
	defer in.copyOutput()
	if in.record.Get().Converged && wrapper.Alive() {
		in.watchPlugins()
		go in.reloadChanged()
	}
	for wrapper.Alive() {
		kind.Pause(in.ctx, lookEvery, wrapper)
		if in.ctx.Err() != nil {
			return
		}
		in.copyOutput()
		in.noteListening(!wrapper.Alive())
	}
	in.unwatchPlugins()
	// The daemon outlives its wrapper, and would hold the port against the next.
	if !in.record.Get().Stopping {
		_, _ = in.daemon.Halt(in.ctx)
	}
	in.record.Change(func(rec *record) { rec.DiedAt = time.Now() })
}

func (in *instance) noteListening(wrapperGone bool) {
	wasListening := in.record.Get().Listening
	listening := isListening(in.daemon.Port, wasListening)
	if listening != wasListening || wrapperGone {
		in.record.Change(func(rec *record) { rec.Listening, rec.WrapperGone = listening, rec.WrapperGone || wrapperGone })
	}
}

func (in *instance) copyOutput() {
	in.copying.Lock()
	defer in.copying.Unlock()
	from := kind.LogFile{Path: in.daemon.Output(), Offset: in.record.Get().LogOffset}
	if next := in.log.Copy(from); next != from {
		in.record.Set(func(rec *record) { rec.LogOffset = next.Offset })
		_ = in.record.Save()
	}
}

// change edits the record and stores it, as far as the disk allows.
func (in *instance) change(edit func(*record)) {
	in.record.Change(edit)
	_ = in.record.Save()
}

// retire ends all work on the daemon, and leaves it as it is.
func (in *instance) retire() {
	in.cancel()
	<-in.done
	in.unwatchPlugins()
	in.log.Close()
	in.record.Close()
}

// Observe implements kind.Instance.
func (in *instance) Observe() reconcile.Observed {
	rec := in.record.Get()
	seen := kind.Sighting{
		// One that dies as it starts counts as starting until its start has found out why.
		Live:  rec.DiedAt.IsZero() || !rec.Converged && rec.Failure == "",
		Ended: reconcile.Crashed, EndedReason: "the daemon died", Restartable: true, StableAfter: stableAfter,
	}
	switch {
	case rec.WrapperGone:
		seen.Unready, seen.UnreadyReason = reconcile.Starting, "the daemon died"
	case !rec.Listening:
		seen.Unready, seen.UnreadyReason = reconcile.Unhealthy, "it has stopped listening; see its log"
	default:
		seen.Converging = "opening its workspace and installing plugins"
	}
	got := rec.Observe(seen)
	if rec.DiedAt.IsZero() {
		got.PID, got.Ports = in.daemon.PID, map[string]int{"": in.daemon.Port}
	}
	return got
}
