// Package service is the one API behind every way of driving paddock. It holds the
// projects of one data directory, and passes each request to the one that it concerns.
package service

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/engine/data"
	"github.com/paddock-run/paddock/internal/engine/names"
	"github.com/paddock-run/paddock/internal/engine/ports"
	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/internal/engine/store"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/runtime/watch"
)

// A Service holds every project of one data directory.
type Service struct {
	shared   *project.Shared
	projects projects
	// noURL is why there is no dashboard.
	noURL error

	// proxying guards the three fields below it. proxyUsers says of each project that needs the proxy whether it needs TLS.
	proxying     sync.Mutex
	proxy        Proxy
	proxyUsers   map[string]bool
	retriesProxy bool
	proxyPorts   atomic.Value
	// changed is told when a project's loop has made a pass.
	changed  func()
	passMu   sync.Mutex
	nextPass chan struct{}
}

// Options are what a supervisor gives its service.
type Options struct {
	Settings settings.Settings
	Kinds    kind.Registry
	Log      *slog.Logger
	// Changed is told whenever the service may have become idle. It must not block.
	Changed func()
}

// Open begins to adopt all that the data directory records, and to converge.
// The caller must hold the supervisor's lock.
func Open(options Options) (*Service, error) {
	s, err := newService(options, false)
	if err != nil {
		return nil, err
	}
	config := options.Settings
	s.shared.Watcher = watch.New()
	s.shared.Logs, err = logs.Open(s.path("logs"), logs.Options{
		MaxFileBytes: int64(config.LogFileMaxBytes), MemoryLines: config.LogBufferLines, Persist: config.LogPersist,
	})
	if err != nil {
		return nil, err
	}
	s.projects.openStored()
	return s, nil
}

// Look returns a service that answers questions from stored state and the
// machine, and starts and writes nothing.
func Look(config settings.Settings, kinds kind.Registry) (*Service, error) {
	s, err := newService(Options{Settings: config, Kinds: kinds, Log: slog.Default(), Changed: func() {}}, true)
	if err == nil {
		s.shared.Logs = logs.OpenReadOnly(s.path("logs"))
	}
	return s, err
}

func newService(options Options, readOnly bool) (*Service, error) {
	s := &Service{changed: options.Changed, proxyUsers: map[string]bool{}}
	s.shared = &project.Shared{
		Settings: options.Settings, Kinds: options.Kinds, ReadOnly: readOnly, Log: options.Log,
		Data:     data.Keeper{Kinds: options.Kinds, DataDir: options.Settings.DataDir},
		Stranger: s.strangerOn, Changed: s.announcePass, Removed: s.projects.closeIfUnused, Find: s.find,
		UpdateProxy: s.updateProxy, IsOwnPort: s.isOwnPort,
	}
	var err error
	if s.shared.Checkouts, err = checkout.Open(options.Settings); errors.Is(err, state.ErrNewer) {
		return nil, store.RefuseNewer(err)
	}
	s.warnOf(err)
	if s.shared.Names, err = names.Open(options.Settings, readOnly, s.shared.Warnings.Add); err != nil {
		return nil, err
	}
	s.projects.shared, s.projects.entries = s.shared, map[string]*entry{}
	stored, err := store.Load[[]leases.Lease](s.path("leases.json"), readOnly, s.shared.Warnings.Add)
	if err != nil && !errors.Is(err, state.ErrCorrupt) {
		return nil, err
	}
	s.shared.Leases = ports.NewLeases(stored, func(all []leases.Lease) error {
		if s.shared.Evicted.Load() {
			return nil
		}
		return state.Save(s.path("leases.json"), all)
	})
	return s, nil
}

func (s *Service) path(name string) string { return filepath.Join(s.shared.Settings.DataDir, name) }

// SetURL tells the service where it is served over HTTP, or warns that it is not.
func (s *Service) SetURL(url string, err error) {
	s.shared.URL, s.noURL = url, err
	if err != nil {
		s.shared.Warnings.Add(err)
	}
}

// URL returns where the dashboard is, or why there is none.
func (s *Service) URL(context.Context, struct{}) (string, error) { return s.shared.URL, s.noURL }

// Changed returns a channel that is closed once any project has made another pass.
func (s *Service) Changed() <-chan struct{} {
	s.passMu.Lock()
	defer s.passMu.Unlock()
	if s.nextPass == nil {
		s.nextPass = make(chan struct{})
	}
	return s.nextPass
}

func (s *Service) announcePass() {
	s.changed()
	s.passMu.Lock()
	defer s.passMu.Unlock()
	if s.nextPass != nil {
		close(s.nextPass)
		s.nextPass = nil
	}
}

// Idle reports whether nothing is wanted and nothing is left to stop or delete.
func (s *Service) Idle() bool {
	open, complete := s.projects.open()
	return complete && !slices.ContainsFunc(open, (*project.Project).IsBusy)
}

// HasTerminals reports whether a process runs that would not outlive this supervisor.
func (s *Service) HasTerminals() bool {
	open, _ := s.projects.open()
	return slices.ContainsFunc(open, (*project.Project).HasTerminals)
}

// StopTransient stops, in every project, what would end with a foreground `up`.
func (s *Service) StopTransient(ctx context.Context) error {
	var failed failures.List
	for _, p := range s.projects.all(ctx) {
		failed.Add(p.StopTransient(ctx))
	}
	return failed.Err()
}

// Evict stops everything. It is for a data directory that was deleted, after
// which no command could ever find or stop what runs.
func (s *Service) Evict(ctx context.Context) {
	s.shared.Evicted.Store(true)
	_ = s.shared.Logs.Close()
	var stops sync.WaitGroup
	for _, p := range s.projects.await(ctx) {
		stops.Go(func() { _ = p.StopAndWait(ctx, api.StopRequest{Down: true}) })
	}
	stops.Wait()
}

// Close leaves all that runs for the next supervisor to adopt.
func (s *Service) Close() {
	open, _ := s.projects.open()
	var closing sync.WaitGroup
	for _, p := range open {
		closing.Go(p.Close)
	}
	closing.Wait()
	_ = s.shared.Leases.Flush()
	s.shared.Watcher.Close()
	_ = s.shared.Logs.Close()
}

// NextSeq returns the sequence number that the next log line will have, or a lower one.
func (s *Service) NextSeq() uint64 { return s.shared.Logs.NextSeq() }
