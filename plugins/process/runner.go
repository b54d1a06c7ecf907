//go:build unix

// Package process is the kind of resource that is a command: a server to keep
// running, a job to run once, or something run elsewhere that is only waited for.
package process

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

type runner struct {
	host kind.Host
	// dir holds a record and the FIFOs of each unit.
	dir       string
	instances kind.Instances[instance]
}

// Open finds the units that a project has left, and adopts them.
func Open(host kind.Host) (kind.Kind, error) {
	r := &runner{host: host, dir: filepath.Join(host.Dir, "units")}
	return r, r.adoptAll()
}

// Observe implements kind.Kind.
func (r *runner) Observe(into map[string]reconcile.Observed) {
	for id, in := range r.instances.All {
		into[id] = in.observe()
	}
}

// Members implements kind.Kind.
func (r *runner) Members(id string, table *probes.Table) []probes.Process {
	if in := r.instances.Get(id); in != nil && in.unit != nil {
		return in.unit.Members(table)
	}
	return nil
}

// Terminal returns the terminal of a running process, or nil.
func (r *runner) Terminal(id string) *unit.Terminal {
	if in := r.instances.Get(id); in != nil && in.unit != nil {
		return in.unit.Terminal()
	}
	return nil
}

// Start implements kind.Kind.
func (r *runner) Start(_ context.Context, definition kind.Definition) error {
	if err := r.Obstacle(definition); err != nil {
		return err
	}
	id := definition.ID
	in := r.newInstance(record{
		ID: id, Boot: probes.BootID(), Fields: definition.Fields, Generation: definition.Generation,
		Needs: definition.Needs, Launch: definition.Launch.(launch), Handle: unit.NewHandle(kind.FileName(id)),
		StartedAt: time.Now(), FirstSeq: r.host.Logs.NextSeq(),
	})
	if previous := r.instances.Get(id); previous != nil {
		in.record.continueFrom(previous.snapshot())
		if err := r.Forget(id); err != nil {
			return err
		}
	}
	if err := in.spawn(); err != nil {
		_ = os.Remove(kind.RecordPath(r.dir, id))
		return err
	}
	r.instances.Put(id, in)
	return nil
}

// continueFrom carries the counts over an automatic restart. Any other begins anew.
func (r *record) continueFrom(previous record) {
	_, changed := reconcile.CompareFields(previous.Fields, r.Fields)
	if previous.Ending == nil || previous.Ending.RetryAt.IsZero() || previous.Generation != r.Generation || changed {
		return
	}
	r.Restarts, r.QuickFailures = previous.Restarts+1, 1
	if previous.Ending.Quick {
		r.QuickFailures += previous.QuickFailures
	}
	// Successes in a row slow the restarts down, but leave max_restarts to real failures.
	if previous.Ending.succeeded() {
		r.QuickSuccesses, r.QuickFailures = previous.QuickSuccesses+1, 0
	}
}

// Update implements kind.Kind.
func (r *runner) Update(_ context.Context, definition kind.Definition) error {
	if in := r.instances.Get(definition.ID); in != nil {
		in.update(definition)
	}
	return nil
}

// Stop implements kind.Kind.
func (r *runner) Stop(ctx context.Context, id string) error {
	if in := r.instances.Get(id); in != nil {
		if err := in.stop(ctx); err != nil {
			return err
		}
	}
	return r.Forget(id)
}

// Forget implements kind.Kind.
func (r *runner) Forget(id string) error {
	if in := r.instances.Get(id); in != nil {
		in.retire()
	}
	if err := r.host.RemoveRecord(kind.RecordPath(r.dir, id)); err != nil {
		return fmt.Errorf("cannot drop its record: %w", err)
	}
	r.instances.Delete(id)
	return nil
}

// Secrets returns the values to hide wherever a process's own text is shown.
func (r *runner) Secrets(id string) []string {
	if in := r.instances.Get(id); in != nil {
		return in.snapshot().Launch.Masks
	}
	return nil
}

// Close implements kind.Kind.
func (r *runner) Close() {
	for _, in := range r.instances.All {
		if in.unit != nil {
			in.unit.Abandon()
		}
	}
}
