// Package disk measures folders.
package disk

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
)

// Usage returns the size of the files in a folder. What cannot be read counts as nothing.
func Usage(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// RemoveAll is os.RemoveAll for a folder that may hold read-only ones, as a module cache does.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Sync returns once the files in a folder would survive a power cut. It also
// reports a write that the system took and then could not make, as on a full disk.
func Sync(dir string) error { return syncFrom(dir, 0) }

// Discard removes a folder, if there is one. It is renamed first, so that what an interruption leaves is never taken for the whole.
func Discard(dir string) error {
	aside := dir + ".discarded"
	if err := RemoveAll(aside); err != nil {
		return err
	}
	if err := os.Rename(dir, aside); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return RemoveAll(aside)
}

// SyncFilled calls fill and then Sync. Large files go to the disk meanwhile, so that the two waits overlap.
func SyncFilled(dir string, fill func() error) error {
	const large, every = 4 << 20, 50 * time.Millisecond
	filled := make(chan error, 1)
	go func() { filled <- fill() }()
	// The system reports a failed write only once.
	var lost error
	for {
		select {
		case err := <-filled:
			if err = cmp.Or(err, lost); err != nil {
				return err
			}
			return Sync(dir)
		case <-time.After(every):
			lost = cmp.Or(lost, syncFrom(dir, large))
		}
	}
}

// syncFrom leaves out what has fewer bytes, and what is removed meanwhile.
func syncFrom(dir string, bytes int64) error {
	// Syncs that wait together share one commit of the filesystem's journal.
	const atOnce = 16
	var syncs errgroup.Group
	syncs.SetLimit(atOnce)
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && !entry.Type().IsRegular() {
			return unlessGone(err)
		}
		info, err := entry.Info()
		if err == nil && info.Size() >= bytes {
			syncs.Go(func() error { return unlessGone(syncFile(path)) })
		}
		return unlessGone(err)
	})
	return cmp.Or(syncs.Wait(), err)
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
