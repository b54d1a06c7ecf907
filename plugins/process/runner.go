//go:build unix

package process

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

type runner struct {
	host kind.Host
	// dir holds a record and the FIFOs of each unit.
	dir string
	kind.Instances[*instance]
	// remove is set only for clients; see OpenClients.
	remove func(ctx context.Context, id string) error
	// loops maps an id to its *loopDetector.
	loops sync.Map
	// starts maps an id to its count; see startsOf.
	starts sync.Map
}

// Open finds the units that a project has left, and adopts them.
func Open(host kind.Host) (kind.Runner, error) {
	r := &runner{host: host, dir: filepath.Join(host.Dir, "units")}
	return r, r.adoptAll()
}

// Open implements kind.Kind.
func (Kind) Open(host kind.Host) (kind.Runner, error) { return Open(host) }

// Members implements kind.Runner.
func (r *runner) Members(id string, table *probes.Table) []probes.Process {
	if in := r.Get(id); in != nil && in.unit != nil {
		return in.unit.Members(table)
	}
	return nil
}

// Terminal returns the terminal of a running process, or nil.
func (r *runner) Terminal(id string) *unit.Terminal {
	if in := r.Get(id); in != nil && in.unit != nil {
		return in.unit.Terminal()
	}
	return nil
}

// Start implements kind.Runner.
func (r *runner) Start(ctx context.Context, definition kind.Definition) error {
	if err := r.Obstacle(definition); err != nil {
		return err
	}
	id := definition.ID
	if err := r.loopOf(id).awaitTrial(ctx, definition.Launch.(launch).Repo); err != nil {
		return err
	}
	rec := record{
		Life: kind.NewLife(definition), ID: id, Boot: probes.BootID(), Launch: definition.Launch.(launch),
		Handle: unit.NewHandle(kind.FileName(id)), FirstSeq: r.host.Logs.NextSeq(),
	}
	rec.Launch.Inherit = definition.Inherit
	isDue := definition.RunAsked
	if previous := r.Get(id); previous != nil {
		rec.continueFrom(previous.record.Get())
		isDue = isDue && previous.record.Get().Generation < rec.Generation || rec.Restarts > 0
		if err := r.Forget(id); err != nil {
			return err
		}
	}
	if definition.Process != nil && definition.Process.Schedule != "" && !isDue {
		return r.endUnstarted(rec, ending{Exit: unit.Exit{Known: true}})
	}
	if failure := rec.Launch.failure; failure != nil {
		return r.endUnstarted(rec, ending{Reason: failure.Error()})
	}
	if rec.Launch.data != nil {
		r.startsOf(id).Add(1)
		defer r.startsOf(id).Add(1)
		err := r.prepareData(ctx, definition)
		if _, isUsers := errors.AsType[setupError](err); isUsers {
			return r.endUnstarted(rec, ending{Reason: err.Error() + "; its data was not kept"})
		} else if err != nil {
			return err
		}
		// Its time to become ready begins now.
		rec.StartedAt = time.Now()
	}
	in := r.newInstance(rec)
	if err := in.spawn(); err != nil {
		_ = in.record.Remove()
		return err
	}
	r.Put(id, in)
	return nil
}

// continueFrom carries the counts over an automatic restart. Any other begins anew.
func (r *record) continueFrom(previous record) {
	_, changed := reconcile.CompareFields(previous.Fields, r.Fields)
	if previous.Ending == nil || previous.Ending.RetryAt.IsZero() || previous.Generation != r.Generation || changed {
		return
	}
	r.ContinueFrom(previous.Life, previous.Ending.Quick)
	// Successes in a row slow the restarts down, but leave max_restarts to real failures.
	if previous.Ending.succeeded() {
		r.QuickSuccesses, r.QuickFailures = previous.QuickSuccesses+1, 0
	}
}

// Update implements kind.Runner.
func (r *runner) Update(_ context.Context, definition kind.Definition) error {
	if in := r.Get(definition.ID); in != nil {
		in.update(definition)
	}
	return nil
}

// Stop implements kind.Runner.
func (r *runner) Stop(ctx context.Context, id string) error {
	if in := r.Get(id); in != nil {
		if err := in.stop(ctx); err != nil {
			return err
		}
	}
	return r.Forget(id)
}

// Forget implements kind.Runner.
func (r *runner) Forget(id string) error {
	if in := r.Get(id); in != nil {
		if err := in.retire(); err != nil {
			return err
		}
	}
	r.Delete(id)
	return nil
}

// Secrets returns the values to hide wherever a process's own text is shown.
func (r *runner) Secrets(id string) []string {
	if in := r.Get(id); in != nil {
		return in.record.Get().Launch.Masks.Strings()
	}
	return nil
}

// Close implements kind.Runner.
func (r *runner) Close() {
	for _, in := range r.All() {
		if in.unit != nil {
			in.unit.Abandon()
		}
	}
}
