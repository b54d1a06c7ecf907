//go:build unix

package container

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/plugins/container/internal/engine"
	"github.com/paddock-run/paddock/plugins/process"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

// A runner has each container run by an attached `docker run`, which is a process like any other.
// Whether the container itself runs, or is gone, it learns from the engine.
type runner struct {
	host kind.Host
	// dir holds a record and an env file of each container.
	dir     string
	clients process.Clients

	mu        sync.Mutex
	instances map[string]*instance

	sight   sight
	network network
	relays  relays
	images  recent[engine.Image]
	// volumeTurn is held to make or copy a volume, which containers may share.
	volumeTurn turn
}

// A record is written before the container is made.
type record struct {
	Boot    string        `json:"boot"`
	Engine  engine.Engine `json:"engine"`
	Owner   string        `json:"owner"`
	Name    string        `json:"name"`
	Network string        `json:"network"`
	Grace   time.Duration `json:"grace"`
	// Health is the command of the image's own check.
	Health []string `json:"health,omitempty"`
	// Volumes holds the engine's name of each that it mounts.
	Volumes []string      `json:"volumes,omitempty"`
	Relays  []int         `json:"relays,omitempty"`
	Subnet  engine.Subnet `json:"subnet,omitzero"`
	// PausedForCopy is true while a worktree copies its volumes.
	PausedForCopy bool `json:"paused_for_copy,omitempty"`

	// Starting is true until Start returns.
	Starting bool `json:"-"`
	// Seen is what the engine last said of it, at SeenAt. It is zero until the container is made.
	Seen   engine.Container `json:"-"`
	SeenAt time.Time        `json:"-"`
}

type instance struct {
	id     string
	record *kind.Record[record]
}

// Open implements kind.Kind.
func (Kind) Open(host kind.Host) (kind.Runner, error) {
	r := &runner{host: host, dir: filepath.Join(host.Dir, "containers"), instances: map[string]*instance{}, volumeTurn: newTurn()}
	r.network.turn = newTurn()
	err := kind.Adopt(host, r.dir, func(id string, rec record) error {
		in := &instance{id, kind.NewRecord(host, r.dir, id, rec)}
		if rec.Boot != probes.BootID() {
			return r.drop(in)
		}
		r.instances[id] = in
		return nil
	})
	if err != nil {
		return nil, err
	}
	if r.clients, err = process.OpenClients(host, r.dir, r.remove); err != nil || len(r.instances) == 0 {
		return r, err
	}
	rec := r.all()[0].record.Get()
	_, _ = r.look(context.Background(), rec.Engine, 0)
	if !host.ReadOnly {
		r.resume(rec)
	}
	return r, nil
}

func (r *runner) resume(rec record) {
	r.watch(rec.Engine, rec.Owner)
	if err := r.updateRelays(); err != nil {
		r.host.Notify("", err.Error())
	}
	for _, in := range r.all() {
		if in.record.Get().PausedForCopy {
			r.thaw(in)
		}
	}
}

func (r *runner) get(id string) *instance {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.instances[id]
}

func (r *runner) all() []*instance {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.instances))
}

func (r *runner) envFile(id string) string { return filepath.Join(r.dir, id+".env") }

func (r *runner) pidFile(id string) string { return filepath.Join(r.dir, id+".pid") }

// IDs implements kind.Runner.
func (r *runner) IDs() []string {
	ids := r.clients.IDs()
	for _, in := range r.all() {
		ids = append(ids, in.id)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Observe implements kind.Runner. It lays what the engine says over how the attached command is doing.
func (r *runner) Observe(id string) (reconcile.Observed, bool) {
	got, traced := r.clients.Observe(id)
	in := r.get(id)
	if in == nil {
		return got, traced
	}
	rec := in.record.Get()
	if !traced {
		// Unless it is under way, its start was cut short, and may have made a container.
		return reconcile.Observed{State: reconcile.Stopping, Live: true}, !rec.Starting
	}
	switch silence := r.silence(); {
	case !got.Live || got.State == reconcile.Stopping:
	case silence != nil:
		got.State, got.Reason, got.Unseen = reconcile.Blocked, silence.Error(), true
	case got.PID == 0 || rec.PausedForCopy:
	case rec.Seen.State == engine.Paused:
		got.State, got.Reason = reconcile.Unhealthy, "its container is paused"
	case rec.Seen.State != engine.Running:
		got.State, got.Reason = reconcile.Starting, "its container is not running"
	}
	return got, true
}

// Confirm implements kind.Confirming.
func (r *runner) Confirm(id string) { r.clients.Confirm(id) }

// Terminal implements kind.Attachable.
func (r *runner) Terminal(id string) *unit.Terminal { return r.clients.Terminal(id) }

// HangsUp implements kind.Attachable.
func (r *runner) HangsUp(id string) bool { return r.clients.HangsUp(id) }

// Secrets implements kind.SecretHolder.
func (r *runner) Secrets(id string) []string { return r.clients.Secrets(id) }

// Forget implements kind.Runner.
func (r *runner) Forget(id string) error {
	if err := r.clients.Forget(id); err != nil {
		return err
	}
	in := r.get(id)
	if in == nil {
		return nil
	}
	if err := r.drop(in); err != nil {
		return err
	}
	_ = r.updateRelays()
	r.releaseIfUnused(in.record.Get())
	return nil
}

func (r *runner) drop(in *instance) error {
	if err := in.record.Remove(); err != nil {
		return err
	}
	if !r.host.ReadOnly && !r.host.Evicted.Load() {
		_ = os.Remove(r.envFile(in.id))
		engine.ForgetStart(r.pidFile(in.id))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.instances, in.id)
	return nil
}

// Close implements kind.Runner.
func (r *runner) Close() {
	r.stopWatching()
	_ = r.relays.keep(func() map[relay]bool { return nil })
	r.clients.Close()
}
