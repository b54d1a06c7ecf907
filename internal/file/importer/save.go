package importer

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/paddock-run/paddock/spec"
)

// Destination is the file to write, given a file, a folder or nothing. In a
// folder it is the paddock.yml if there is one, as a project cannot have both.
func Destination(named string) string {
	if info, err := os.Stat(named); named != "" && (err != nil || !info.IsDir()) && !os.IsPathSeparator(named[len(named)-1]) {
		return named
	}
	return filepath.Join(named, filepath.Base(spec.LocationOf(filepath.Join(named, ".")).File))
}

// SameFile reports whether two paths lead to one file that exists.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Save writes the whole file or nothing. Unless it may overwrite, its error for
// a file that exists wraps fs.ErrExist.
func (r Result) Save(path string, overwrite bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// By hand, as renameio does not build for Windows.
	pending, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".paddock-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(pending.Name()) }()
	if existing, statErr := os.Stat(path); statErr == nil {
		err = pending.Chmod(existing.Mode().Perm())
	}
	_, writeErr := pending.Write(r.Text)
	if err := errors.Join(err, writeErr, pending.Sync(), pending.Close()); err != nil {
		return err
	}
	if !overwrite {
		// Unlike a rename, a link fails if the file has appeared meanwhile. Not every file system has links.
		if err := os.Link(pending.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return os.Rename(pending.Name(), path)
}
