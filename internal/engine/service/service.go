// Package service is the one API behind every way of driving paddock. It keeps
// what each project wants, and a loop for each that converges on it.
package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/plugins/postgres"
	"github.com/paddock-run/paddock/plugins/ppd"
	"github.com/paddock-run/paddock/plugins/process"
	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/runtime/watch"
	"github.com/paddock-run/paddock/spec"
)

var kinds = map[string]kind.Opener{
	spec.KindProcess:   process.Open,
	spec.KindPostgres:  postgres.Open,
	spec.KindDevDaemon: ppd.Open,
}

// A Service holds every project of one data directory.
type Service struct {
	settings settings.Settings
	// readOnly is a service with no supervisor, which only looks.
	readOnly bool
	logs     *logs.Store
	watcher  *watch.Watcher
	leases   *leases.Table
	// leaseSaver writes leases.
	leaseSaver *state.Saver
	warnings   warnings
	// url is set before any client is served.
	url     string
	noURL   error
	evicted atomic.Bool
	// discards counts the throwaway projects being deleted, which want nothing some time before their files are gone.
	discards atomic.Int32
	// changed is told when a project's loop has made a pass.
	changed  func()
	passMu   sync.Mutex
	nextPass chan struct{}

	mu       sync.Mutex
	projects map[string]*project
	// unreadable holds the projects whose stored state was refused.
	unreadable map[string]error
}

// Open adopts all that the data directory records and starts converging. The
// caller must hold the supervisor's lock.
func Open(config settings.Settings, changed func()) (*Service, error) {
	s, err := newService(config, false)
	if err != nil {
		return nil, err
	}
	s.changed, s.watcher = changed, watch.New()
	s.logs, err = logs.Open(s.path("logs"), logs.Options{
		MaxFileBytes: int64(config.LogFileMaxBytes), MemoryLines: config.LogBufferLines, Persist: config.LogPersist,
	})
	if err != nil {
		return nil, err
	}
	s.openAll()
	return s, nil
}

// Look returns a service that answers questions from stored state and the
// machine, and starts and writes nothing.
func Look(config settings.Settings) (*Service, error) {
	s, err := newService(config, true)
	if err == nil {
		s.logs = logs.OpenReadOnly(s.path("logs"))
	}
	return s, err
}

func newService(config settings.Settings, readOnly bool) (*Service, error) {
	s := &Service{settings: config, readOnly: readOnly, projects: map[string]*project{}, unreadable: map[string]error{}}
	stored, err := load[[]leases.Lease](s.path("leases.json"), readOnly, &s.warnings)
	if err != nil && !errors.Is(err, state.ErrCorrupt) {
		return nil, err
	}
	s.leases = leases.NewTable(stored)
	s.leaseSaver = state.NewSaver(func() error {
		if s.evicted.Load() {
			return nil
		}
		return state.Save(s.path("leases.json"), s.leases.All())
	})
	return s, nil
}

// load reads a stored file. A corrupt one is set aside with a warning, and
// gives the zero value together with its error.
func load[T any](path string, readOnly bool, warn *warnings) (T, error) {
	value, err := state.Load[T](path)
	if errors.Is(err, state.ErrCorrupt) {
		warn.add(state.Quarantine(path, err, readOnly))
	}
	return value, refuseNewer(err)
}

func refuseNewer(err error) error {
	if errors.Is(err, state.ErrNewer) {
		return api.Refusef("%v", err)
	}
	return err
}

func (s *Service) path(names ...string) string {
	return filepath.Join(append([]string{s.settings.DataDir}, names...)...)
}

// openAll returns every stored project that can be read, by id.
func (s *Service) openAll() []*project {
	entries, _ := os.ReadDir(s.settings.ProjectDir(""))
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range entries {
		if id := entry.Name(); entry.IsDir() && s.projects[id] == nil && s.unreadable[id] == nil {
			_, _ = s.openLocked(id)
		}
	}
	var all []*project
	for _, id := range slices.Sorted(maps.Keys(s.projects)) {
		all = append(all, s.projects[id])
	}
	return all
}

// project returns the project at a location. Opening one writes nothing.
func (s *Service) project(location spec.Location) (*project, error) {
	s.mu.Lock()
	p := s.projects[location.ID()]
	var err error
	if p == nil {
		p, err = s.openLocked(location.ID())
	}
	s.mu.Unlock()
	if err == nil {
		p.locate(location)
	}
	return p, err
}

func (s *Service) openLocked(id string) (*project, error) {
	p, err := openProject(s, id)
	if err != nil {
		s.unreadable[id] = err
		return nil, fmt.Errorf("cannot read the project's stored state: %w", refuseNewer(err))
	}
	delete(s.unreadable, id)
	s.projects[id] = p
	return p, nil
}

func (s *Service) opened() []*project {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.projects))
}

// Idle reports whether nothing is wanted and nothing is left to stop or delete.
func (s *Service) Idle() bool {
	return !slices.ContainsFunc(s.opened(), (*project).busy) && s.discards.Load() == 0
}

// Evict stops everything. It is for a data directory that was deleted, after
// which no command could ever find or stop what runs.
func (s *Service) Evict(ctx context.Context) {
	s.evicted.Store(true)
	_ = s.logs.Close()
	var stops sync.WaitGroup
	for _, p := range s.opened() {
		stops.Go(func() { _ = p.stopAndWait(ctx, api.StopRequest{Down: true}) })
	}
	stops.Wait()
}

// Close leaves all that runs for the next supervisor to adopt.
func (s *Service) Close() {
	for _, p := range s.opened() {
		p.close()
	}
	if !s.evicted.Load() {
		_ = s.leaseSaver.Flush()
	}
	s.watcher.Close()
	_ = s.logs.Close()
}

// Logs reads, and maybe follows, the logs of a selection.
func (s *Service) Logs(ctx context.Context, request api.LogsRequest, emit func([]logs.Entry) error) error {
	p, err := s.project(request.Location)
	if err != nil {
		return err
	}
	query := request.Query
	query.Project = p.id
	if len(request.Names) > 0 {
		if query.IDs, err = p.selectKnown(request.Selection); err != nil {
			return err
		}
	}
	return s.logs.Read(ctx, query, emit)
}

// NextSeq returns the sequence number that the next log line will have, or a lower one.
func (s *Service) NextSeq() uint64 { return s.logs.NextSeq() }

// warnings are told once, to the next client that changes or asks for status.
type warnings struct {
	mu    sync.Mutex
	texts []string
}

func (w *warnings) add(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.texts = append(w.texts, text)
}

func (w *warnings) peek() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.texts)
}

func (w *warnings) take() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	texts := w.texts
	w.texts = nil
	return texts
}
