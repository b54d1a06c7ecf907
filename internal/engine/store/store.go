// Package store keeps a project's desired state, in memory and on disk.
//
// Whoever must do slow work to decide on a change reads a Snapshot, works with no
// lock held, and then commits in a Change if the revision is still the same.
package store

import (
	"cmp"
	"crypto/rand"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// Options say where a store is, and whom it tells of trouble.
type Options struct {
	Dir      string
	ReadOnly bool
	// Evicted turns true when the data directory has been deleted.
	Evicted  *atomic.Bool
	TraitsOf desired.TraitsOf
	// BeforeSave stores what the state refers to, such as leases.
	BeforeSave func() error
	Warn       func(error)
}

// A Store holds one project's state.
type Store struct {
	options Options
	// HashKey keys the hashes of the project's secrets, and its generated passwords.
	HashKey []byte
	// Lost is true if the stored state was corrupt, so that it is not known what was wanted.
	Lost      bool
	lazySaver *state.Saver

	// changing is held from Begin to End, and guards aboutIsSaved. The only I/O
	// under it is the writing of the store's own files.
	changing      sync.Mutex
	aboutIsSaved  bool
	savedLocation spec.Location

	mu       sync.Mutex
	location spec.Location
	snapshot Snapshot
	targets  reconcile.Desired
	edition  uint64
}

// A Snapshot is the state at one moment. It must not be edited.
type Snapshot struct {
	desired.State
	// Revision rises with each change of the selection or the file. What the loop
	// finds out about a target leaves it as it is.
	Revision int
}

// about is the part of a project's state that outlasts a reboot.
type about struct {
	Location spec.Location `json:"location"`
	HashKey  []byte        `json:"hash_key"`
}

// Open reads what is stored, if anything is. It writes nothing.
func Open(options Options) (*Store, error) {
	s := &Store{options: options}
	known, err := Load[about](s.aboutPath(), options.ReadOnly, options.Warn)
	if err != nil && !errors.Is(err, state.ErrCorrupt) {
		return nil, err
	}
	s.HashKey, s.aboutIsSaved = known.HashKey, len(known.HashKey) > 0
	if !s.aboutIsSaved {
		s.HashKey = []byte(rand.Text())
	}
	stored, err := Load[desired.State](s.statePath(), options.ReadOnly, options.Warn)
	s.Lost = errors.Is(err, state.ErrCorrupt)
	if err != nil && !s.Lost {
		return nil, err
	}
	s.location, s.savedLocation = cmp.Or(known.Location, stored.Location), known.Location
	if stored.Boot != probes.BootID() {
		stored = stored.AfterReboot()
	}
	s.set(stored.Clone(), 0)
	s.lazySaver = state.NewSaver(func() error {
		s.changing.Lock()
		defer s.changing.Unlock()
		if !s.aboutIsSaved {
			// The project has been removed meanwhile.
			return nil
		}
		return s.save(s.Snapshot().State)
	})
	return s, nil
}

// Load reads a stored file. A corrupt one is set aside with a warning, and
// gives the zero value together with its error.
func Load[T any](path string, readOnly bool, warn func(error)) (T, error) {
	value, err := state.Load[T](path)
	if errors.Is(err, state.ErrCorrupt) {
		warn(errors.New(state.Quarantine(path, err, readOnly)))
	}
	return value, RefuseNewer(err)
}

// RefuseNewer gives the error for a file of a later release its exit code.
func RefuseNewer(err error) error {
	if errors.Is(err, state.ErrNewer) {
		return api.Refusef("%v", err)
	}
	return err
}

func (s *Store) aboutPath() string { return filepath.Join(s.options.Dir, "project.json") }
func (s *Store) statePath() string { return filepath.Join(s.options.Dir, "desired.json") }

// Snapshot returns the state as it is now.
func (s *Store) Snapshot() Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.snapshot
}

// Targets returns the state as the planner takes it.
func (s *Store) Targets() reconcile.Desired {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.targets
}

// Edition rises each time that the targets are set.
func (s *Store) Edition() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.edition
}

// Location returns where the project was last seen. It is zero if that is not known.
func (s *Store) Location() spec.Location {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.location
}

// Locate says where the project is.
func (s *Store) Locate(location spec.Location) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.location = location
}

// Between calls read while no change is under way.
func (s *Store) Between(read func(Snapshot)) {
	s.changing.Lock()
	defer s.changing.Unlock()
	read(s.Snapshot())
}

// SaveIdentity stores the project's location and key, if they are not stored yet.
func (s *Store) SaveIdentity() error {
	s.changing.Lock()
	defer s.changing.Unlock()
	return s.saveAbout()
}

func (s *Store) set(next desired.State, revision int) {
	targets := next.Targets(s.options.TraitsOf)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.snapshot, s.targets = Snapshot{next, revision}, targets
	s.edition++
}

func (s *Store) saveAbout() error {
	location := s.Location()
	if s.aboutIsSaved && location.Path == s.savedLocation.Path || location.Path == "" {
		return nil
	}
	if err := state.Save(s.aboutPath(), about{location, s.HashKey}); err != nil {
		return err
	}
	s.aboutIsSaved, s.savedLocation = true, location
	return nil
}

var errEvicted = errors.New("the data directory was deleted")

func (s *Store) save(next desired.State) error {
	if s.options.Evicted.Load() {
		return errEvicted
	}
	// Both wait for the disk, so they wait together.
	referred := make(chan error, 1)
	go func() { referred <- s.options.BeforeSave() }()
	if err := cmp.Or(s.saveAbout(), <-referred); err != nil {
		return err
	}
	next.Boot, next.Location = probes.BootID(), s.Location()
	// A reboot voids the selection anyway, so this does not wait for the disk.
	return state.SaveUnsynced(s.statePath(), next)
}
