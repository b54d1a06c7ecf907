// Package state stores small JSON documents so that they survive a crash:
// private, replaced atomically, and marked with a format version.
package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

// formatVersion is the format that this release writes, and the newest that it reads.
const formatVersion = 1

var (
	// ErrNewer marks a file that a later release wrote.
	ErrNewer = errors.New("written by a newer paddock")
	// ErrCorrupt marks a file that cannot be understood.
	ErrCorrupt = errors.New("corrupt")
)

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Load reads a document. A file that does not exist gives the zero value.
func Load[T any](path string) (T, error) {
	var zero T
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return zero, nil
	} else if err != nil {
		return zero, err
	}
	var stored envelope[T]
	raw = lastEntry(raw)
	// A field of another type does not end decoding, so the version is still read.
	err = json.Unmarshal(raw, &stored)
	switch {
	case stored.Version > formatVersion:
		return zero, fmt.Errorf("%s was %w (format %d; this one reads up to %d); upgrade paddock", path, ErrNewer, stored.Version, formatVersion)
	case err != nil:
		return zero, fmt.Errorf("%s is %w (%v)", path, ErrCorrupt, err)
	case stored.Version < 1:
		return zero, fmt.Errorf("%s is %w (it has no format version)", path, ErrCorrupt)
	}
	return stored.Data, nil
}

// lastEntry returns the last whole line of a file that was appended to, and else the whole file.
func lastEntry(raw []byte) []byte {
	whole := raw[:bytes.LastIndexByte(raw, '\n')+1]
	if last := whole[bytes.LastIndexByte(whole[:max(len(whole)-1, 0)], '\n')+1:]; bytes.HasPrefix(last, []byte(`{"version":`)) {
		return last
	}
	return raw
}

// Quarantine renames a corrupt file, so that it is kept for a person to read,
// and returns a message that says so. With dryRun it only returns a message.
func Quarantine(path string, cause error, dryRun bool) string {
	aside := path + ".corrupt-" + time.Now().Format("20060102-150405.000")
	if dryRun || os.Rename(path, aside) != nil {
		return fmt.Sprintf("%v; it is ignored", cause)
	}
	return fmt.Sprintf("%v; it was set aside as %s", cause, filepath.Base(aside))
}

// Save replaces a document, and returns once it would survive a power cut.
func Save[T any](path string, data T) error {
	return write(path, data, func(raw []byte) error {
		return renameio.WriteFile(path, raw, 0o600, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	})
}

// SaveUnsynced is Save without the wait for the disk, for facts about running
// processes, which a power cut makes void anyway. Calls for one path must not overlap.
func SaveUnsynced[T any](path string, data T) error {
	return write(path, data, func(raw []byte) error {
		if err := writeFile(path+".new", os.O_TRUNC, raw); err != nil {
			_ = os.Remove(path + ".new")
			return err
		}
		return syscall.Rename(path+".new", path)
	})
}

// Append is SaveUnsynced at a tenth of the cost: it adds the document as a line, and Load reads
// the last. The earlier ones stay in the file. The first write, and the next after an error, must be a Save.
func Append[T any](path string, data T) error {
	return write(path, data, func(raw []byte) error { return writeFile(path, os.O_APPEND, raw) })
}

// writeFile opens as non-blocking, which means nothing for a file, and spares Go four calls that ask for it.
func writeFile(path string, mode int, raw []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NONBLOCK|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(raw)
	return cmp.Or(err, file.Close())
}

// buffers are reused, since each start writes a record several times.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func write[T any](path string, data T, replace func([]byte) error) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	err := json.NewEncoder(buffer).Encode(envelope[T]{formatVersion, data})
	raw := buffer.Bytes()
	if err == nil {
		err = replace(raw)
	}
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = replace(raw)
		}
	}
	if err != nil {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
