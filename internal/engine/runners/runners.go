// Package runners holds the runners of one project, one for each kind, and stands
// between them and the rest of the engine: a panic in a kind fails one resource.
package runners

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/standin"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// A Set is the runners of one project.
type Set struct {
	// Kinds is the registry that they were opened from.
	Kinds  kind.Registry
	byKind map[string]kind.Runner
	wake   func()
	log    *slog.Logger

	// broken maps an id to the panic that ended one of its goroutines.
	broken sync.Map
	// observed is how many resources the last Observe found.
	observed atomic.Int64
}

// standIns is the name of the runner that is of no kind.
const standIns = "stand-in"

// NameOf returns the name of the runner that runs a resource: its kind, unless something stands in for it.
func NameOf(resource *spec.Resource) string {
	if resource.StandIn != "" {
		return standIns
	}
	return resource.Kind
}

// Open has each kind take over what the project has left of it.
func Open(kinds kind.Registry, host kind.Host, main func() (standin.Main, error), log *slog.Logger) (*Set, error) {
	s := &Set{Kinds: kinds, byKind: map[string]kind.Runner{}, wake: host.Wake, log: log}
	host.Guard = s.guardBackground
	var err error
	if s.byKind[standIns], err = standin.Open(host, main); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		err := s.Guard("", func() (err error) {
			s.byKind[name], err = kinds[name].Open(host)
			return err
		})
		if err != nil {
			delete(s.byKind, name)
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Guard calls a kind's code for one resource, and returns its panic as an error.
func (s *Set) Guard(id string, work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			s.log.Error("panic", "id", id, "value", value, "stack", string(debug.Stack()))
			err = fmt.Errorf("a fault in paddock itself (%v); please report it, with run/supervisor.log of the data directory", value)
		}
	}()
	return work()
}

// Try is Guard for a call that returns a value.
func Try[T any](s *Set, id string, work func() (T, error)) (value T, err error) {
	err = s.Guard(id, func() (err error) {
		value, err = work()
		return err
	})
	return value, err
}

// Ask calls an optional method, if the runner of that kind is a Capability.
// It gives the zero value if it is not, or if the call panics.
func Ask[Capability, T any](s *Set, kindName, id string, ask func(Capability) T) (value T) {
	if runner, ok := s.byKind[kindName].(Capability); ok {
		value, _ = Try(s, id, func() (T, error) { return ask(runner), nil })
	}
	return value
}

// As returns the runner of a kind, if it is a Capability. Call it through Guard.
func As[Capability any](s *Set, kindName string) (Capability, bool) {
	runner, ok := s.byKind[kindName].(Capability)
	return runner, ok
}

// guardBackground leaves the resource crashed, since nothing follows it any more.
func (s *Set) guardBackground(id string, work func()) {
	if err := s.Guard(id, func() error { work(); return nil }); err != nil {
		s.broken.Store(id, err.Error())
		s.wake()
	}
}

// Call passes the runner of a resource to work.
func Call[T any](s *Set, resource *spec.Resource, work func(kind.Runner) (T, error)) (value T, err error) {
	if _, err := s.Kinds.Of(resource); err != nil {
		return value, err
	}
	return Try(s, resource.ID, func() (T, error) { return work(s.byKind[NameOf(resource)]) })
}

// Observe returns every resource of which there is a trace. It does no I/O.
func (s *Set) Observe() map[string]reconcile.Observed {
	// Each pass calls this, and the last count is a good guess at the next.
	have := make(map[string]reconcile.Observed, s.observed.Load())
	defer func() { s.observed.Store(int64(len(have))) }()
	for name, runner := range s.byKind {
		for _, id := range runner.IDs() {
			if got, traced := s.observe(name, runner, id); traced {
				have[id] = got
			}
		}
	}
	return have
}

// ObserveOne is Observe for one id.
func (s *Set) ObserveOne(id string) (reconcile.Observed, bool) {
	for name, runner := range s.byKind {
		if got, traced := s.observe(name, runner, id); traced {
			return got, true
		}
	}
	return reconcile.Observed{}, false
}

func (s *Set) observe(kindName string, runner kind.Runner, id string) (got reconcile.Observed, traced bool) {
	err := s.Guard(id, func() error {
		got, traced = runner.Observe(id)
		return nil
	})
	if err != nil {
		return reconcile.Observed{Kind: kindName, State: reconcile.Unhealthy, Reason: err.Error(), Live: true, Unseen: true}, true
	}
	got.Kind = cmp.Or(got.Kind, kindName)
	if reason, isBroken := s.broken.Load(id); isBroken && got.State != reconcile.Stopping {
		got.State, got.Reason, got.RetryAt, got.Unfinished = reconcile.Crashed, reason.(string), time.Time{}, false
	}
	return got, traced
}

// Members returns the live processes of a resource, its main one first.
func (s *Set) Members(kindName, id string, table *probes.Table) []probes.Process {
	return Ask(s, kindName, id, func(runner kind.Runner) []probes.Process { return runner.Members(id, table) })
}

// Confirm asks for a fresh probe of each resource whose kind has probes.
func (s *Set) Confirm(ids []string) {
	for _, runner := range s.byKind {
		if confirming, ok := runner.(kind.Confirming); ok {
			for _, id := range ids {
				_ = s.Guard(id, func() error { confirming.Confirm(id); return nil })
			}
		}
	}
}

// Start starts a resource. Its id may have been another kind's, which then forgets it.
func (s *Set) Start(ctx context.Context, definition kind.Definition) error {
	s.broken.Delete(definition.ID)
	return s.Guard(definition.ID, func() error {
		for name, runner := range s.byKind {
			if name == NameOf(definition.Resource) {
				continue
			}
			if err := runner.Forget(definition.ID); err != nil {
				return err
			}
		}
		return s.byKind[NameOf(definition.Resource)].Start(ctx, definition)
	})
}

// Update brings a resource to its definition without a restart.
func (s *Set) Update(ctx context.Context, definition kind.Definition) error {
	return s.Guard(definition.ID, func() error { return s.byKind[NameOf(definition.Resource)].Update(ctx, definition) })
}

// Stop returns once the resource is gone, whichever kind it is.
func (s *Set) Stop(ctx context.Context, id string) error {
	return s.end(id, func(runner kind.Runner) error { return runner.Stop(ctx, id) })
}

// Forget drops the trace of a resource, whichever kind it is.
func (s *Set) Forget(id string) error {
	return s.end(id, func(runner kind.Runner) error { return runner.Forget(id) })
}

func (s *Set) end(id string, work func(kind.Runner) error) error {
	var failed failures.List
	for _, runner := range s.byKind {
		failed.Add(s.Guard(id, func() error { return work(runner) }))
	}
	if failed.Err() == nil {
		s.broken.Delete(id)
	}
	return failed.Err()
}

// Close lets go of all that runs, for the next supervisor to adopt.
func (s *Set) Close() {
	for _, runner := range s.byKind {
		_ = s.Guard("", func() error { runner.Close(); return nil })
	}
}
