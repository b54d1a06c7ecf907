//go:build unix

package postgres

import (
	"context"
	"sync"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
)

const (
	// lookEvery is how often the pid file and the log are read.
	lookEvery = 250 * time.Millisecond
	// A server that keeps dying sooner than this is given up on.
	stableAfter = 10 * time.Second
)

// A record is stored while a project uses a cluster. It is written before the
// spawn, and says where to look: postmaster.pid says what runs.
type record struct {
	kind.Server
	kind.LogFile
	Boot    string `json:"boot"`
	DataDir string `json:"data_dir"`
	Owned   bool   `json:"owned,omitempty"`

	// Started is the postmaster that paddock started. Spawning is true until that is known.
	Started  probes.Identity `json:"started,omitzero"`
	Spawning bool            `json:"spawning,omitempty"`

	// LogStart is where this server's lines begin.
	LogStart int64    `json:"log_start,omitempty"`
	Masks    []string `json:"masks,omitempty"`
	// RestartSettings are those that this server takes only as it starts.
	RestartSettings []string `json:"restart_settings,omitempty"`

	// Postmaster is what the pid file last showed.
	Postmaster probes.Postmaster `json:"-"`
	// AwaitsPIDFile is true while a server that paddock started has yet to write it.
	AwaitsPIDFile bool `json:"-"`
	// LostPIDFile is true for a server that was ended because the file had gone from under it.
	LostPIDFile bool `json:"-"`
}

// A cluster is one project's use of one data directory.
type cluster struct {
	runner *runner
	id     string
	record *kind.Record[record]
	log    *kind.LogFollower
	cancel context.CancelFunc

	// looking makes looks take turns, and guards logOf.
	looking sync.Mutex
	// logOf is the last server whose log was looked for.
	logOf probes.Identity
}

func (r *runner) follow(id string, rec record) *cluster {
	ctx, cancel := context.WithCancel(context.Background())
	c := &cluster{
		runner: r, id: id, record: kind.NewRecord(r.host, r.dir, id, rec), log: r.host.FollowLog(id, logs.Stderr, rec.Masks), cancel: cancel,
	}
	c.look()
	r.Put(id, c)
	if !r.host.ReadOnly {
		go r.host.Guard(id, func() { c.keepLooking(ctx) })
	}
	return c
}

func (c *cluster) keepLooking(ctx context.Context) {
	// A server removes its pid file a moment before it exits, so one look without it says nothing.
	const looksUntilLost = 3
	for looksWithout := 0; ctx.Err() == nil; {
		if rec := c.record.Get(); !rec.AwaitsPIDFile || !rec.Converged || rec.Stopping {
			looksWithout = 0
		} else if looksWithout++; looksWithout == looksUntilLost {
			// Within a minute it would end by itself, and with no checkpoint.
			c.record.Set(func(rec *record) { rec.LostPIDFile = true })
			_ = signalAwake(rec.Started, syscall.SIGINT)
		}
		var running probes.Identity
		if postmaster := c.look(); postmaster.Running {
			running = postmaster.Process.Identity
		}
		kind.Pause(ctx, lookEvery, running)
	}
}

// look reads the pid file and the log, and wakes the loop if anything has changed.
func (c *cluster) look() probes.Postmaster {
	c.looking.Lock()
	defer c.looking.Unlock()
	before := c.record.Get()
	alive := before.Started.Alive()
	now, err := probes.ReadPostmaster(before.DataDir)
	if err != nil && before.Postmaster.Running && before.Postmaster.Process.Alive() {
		// A look that failed does not show that it is gone.
		return before.Postmaster
	}
	awaitsPIDFile := alive && !now.Running
	c.record.Set(func(rec *record) {
		rec.Postmaster, rec.AwaitsPIDFile = now, awaitsPIDFile
		if now.Running || alive {
			rec.DiedAt = time.Time{}
		} else if rec.DiedAt.IsZero() {
			rec.DiedAt = time.Now()
		}
		if now.Running && rec.Spawning {
			rec.Started, rec.Spawning = now.Process.Identity, false
		}
	})
	if !c.runner.host.ReadOnly {
		c.copyLog(now)
	}
	if now != before.Postmaster || awaitsPIDFile != before.AwaitsPIDFile {
		c.runner.host.Wake()
	}
	return now
}

// startedAs returns the identity to stop: any server of paddock's own cluster, else only the one it started.
func (c *cluster) startedAs(postmaster probes.Postmaster) probes.Identity {
	rec := c.record.Get()
	if rec.Owned || c.runner.startedHere(postmaster) {
		return postmaster.Process.Identity
	}
	return rec.Started
}

// change edits the record and stores it, as far as the disk allows.
func (c *cluster) change(edit func(*record)) {
	c.record.Change(edit)
	_ = c.record.Save()
}

func (c *cluster) retire() {
	c.cancel()
	c.look()
	c.log.Close()
	c.record.Close()
}

// Observe implements kind.Instance.
func (c *cluster) Observe() reconcile.Observed { return c.record.Get().observe() }

func (rec record) observe() reconcile.Observed {
	postmaster := rec.Postmaster
	seen := kind.Sighting{
		Live: postmaster.Running || rec.AwaitsPIDFile, Stopping: "writing a checkpoint", Converging: "setting up roles and databases",
		Ended: reconcile.Crashed, EndedReason: "its server died", StableAfter: stableAfter,
		Restartable: rec.Owned || rec.Started.PID != 0 || rec.Spawning,
	}
	if !postmaster.Accepting {
		seen.Converging = "starting up or recovering"
		seen.Unready, seen.UnreadyReason = reconcile.Starting, "recovering or shutting down"
	}
	if rec.LostPIDFile {
		seen.EndedReason = "its postmaster.pid was deleted"
	} else if !postmaster.Present && rec.Converged {
		// A clean shutdown removes the pid file, so someone meant it.
		seen.Ended, seen.EndedReason = reconcile.Stopped, "it was stopped outside paddock"
	}
	got := rec.Observe(seen)
	got.Borrowed = !rec.Owned
	if postmaster.Running {
		got.PID, got.Ports = postmaster.Process.PID, map[string]int{"": postmaster.Port}
		if rec.Started != postmaster.Process.Identity {
			got.StartedAt = postmaster.StartedAt
		}
	}
	return got
}
