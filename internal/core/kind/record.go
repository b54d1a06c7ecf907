//go:build unix

package kind

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/runtime/state"
)

// mostAppends covers the saves of an ordinary life, and bounds the size of a record's file.
const mostAppends = 6

// FileName makes an id, which may hold a slash, fit to name a file. Ids hold no plus.
func FileName(id string) string { return strings.ReplaceAll(id, "/", "+") }

// IDOfFile undoes FileName.
func IDOfFile(name string) string { return strings.ReplaceAll(name, "+", "/") }

// RecordPath is where a resource's record lies in its kind's folder.
func RecordPath(dir, id string) string { return filepath.Join(dir, FileName(id)+".json") }

// A Record is what a runner knows of one instance, in memory and on disk. Reading
// and editing it never wait for the disk.
type Record[T any] struct {
	host Host
	path string

	mu    sync.Mutex
	value T

	// saving orders the writes, and guards the two fields below it.
	saving sync.Mutex
	// closed keeps a late save from bringing back a file that was removed.
	closed bool
	// appendsLeft counts down to when the file is next written anew. It starts at 0,
	// since a death during a first append would leave a file with no whole record.
	appendsLeft int
}

// NewRecord returns the record of a resource in its kind's folder. It writes nothing yet.
func NewRecord[T any](host Host, dir, id string, value T) *Record[T] {
	return &Record[T]{host: host, path: RecordPath(dir, id), value: value}
}

// Get returns a copy. Its maps and slices are shared, so they are replaced and never changed.
func (r *Record[T]) Get() T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.value
}

// Set edits the record in memory.
func (r *Record[T]) Set(edit func(*T)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit(&r.value)
}

// Change is Set for something that Observe shows, so it wakes the loop.
func (r *Record[T]) Change(edit func(*T)) {
	r.Set(edit)
	r.host.Wake()
}

// Save stores the record. It mostly appends, since ext4 flushes a file that is renamed over another.
func (r *Record[T]) Save() error {
	r.saving.Lock()
	defer r.saving.Unlock()
	return r.save()
}

// Rewrite is Save, and leaves no earlier version in the file.
func (r *Record[T]) Rewrite() error {
	r.saving.Lock()
	defer r.saving.Unlock()
	r.appendsLeft = 0
	return r.save()
}

func (r *Record[T]) save() error {
	if r.closed || r.host.ReadOnly || r.host.Evicted.Load() {
		return nil
	}
	write, left := state.Append[T], r.appendsLeft-1
	if left < 0 {
		write, left = state.SaveUnsynced[T], mostAppends
	}
	if err := write(r.path, r.Get()); err != nil {
		r.appendsLeft = 0
		return err
	}
	r.appendsLeft = left
	return nil
}

// Close ends the saving, and leaves the file for the next supervisor.
func (r *Record[T]) Close() {
	r.saving.Lock()
	defer r.saving.Unlock()
	r.closed = true
}

// Remove ends the saving and deletes the file, if that is still this supervisor's.
func (r *Record[T]) Remove() error {
	r.Close()
	if r.host.ReadOnly || r.host.Evicted.Load() {
		return nil
	}
	if err := os.Remove(r.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot drop its record: %w", err)
	}
	return nil
}

// Adopt passes each record of a kind's folder to take. One that is corrupt, or
// for which take returns state.ErrCorrupt, is set aside and told of.
func Adopt[T any](host Host, dir string, take func(id string, stored T) error) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		name, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if !isRecord {
			continue
		}
		id, path := IDOfFile(name), filepath.Join(dir, entry.Name())
		stored, err := state.Load[T](path)
		if err == nil {
			err = take(id, stored)
		}
		if errors.Is(err, state.ErrCorrupt) {
			host.Notify(id, state.Quarantine(path, err, host.ReadOnly))
		} else if err != nil {
			return err
		}
	}
	return nil
}
