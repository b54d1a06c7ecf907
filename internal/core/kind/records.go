//go:build unix

package kind

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/runtime/state"
)

// FileName makes an id, which may hold a slash, fit to name a file.
func FileName(id string) string { return strings.ReplaceAll(id, "/", "+") }

// IDOfFile undoes FileName.
func IDOfFile(name string) string { return strings.ReplaceAll(name, "+", "/") }

// RecordPath is where a resource's record lies in its kind's folder.
func RecordPath(dir, id string) string { return filepath.Join(dir, FileName(id)+".json") }

// EachRecord passes the records of a folder to use. One that is corrupt, or
// for which use returns state.ErrCorrupt, is set aside and told of.
func EachRecord[T any](host Host, dir string, use func(id string, record T) error) error {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if !isRecord {
			continue
		}
		id, path := IDOfFile(name), filepath.Join(dir, entry.Name())
		record, err := state.Load[T](path)
		if err == nil {
			err = use(id, record)
		}
		if errors.Is(err, state.ErrCorrupt) {
			host.Notify(id, state.Quarantine(path, err, host.ReadOnly))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// RemoveRecord deletes a record, if it is there and still this supervisor's.
func (h Host) RemoveRecord(path string) error {
	if h.Evicted.Load() {
		return nil
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
