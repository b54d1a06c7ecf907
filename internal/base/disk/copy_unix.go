//go:build unix

package disk

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Free returns the bytes that this user can still write to the filesystem of a folder.
func Free(dir string) (int64, error) {
	var info unix.Statfs_t
	err := unix.Statfs(dir, &info)
	return int64(info.Bavail) * int64(info.Bsize), err
}

// LinkOut returns a symbolic link in a folder that a copy of the folder would still follow out of it, or "".
func LinkOut(dir string) (link string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return nil
		}
		target, _ := os.Readlink(path)
		within, _ := filepath.Rel(dir, filepath.Dir(path))
		if filepath.IsAbs(target) || !filepath.IsLocal(filepath.Join(within, target)) {
			link = path
			return fs.SkipAll
		}
		return nil
	})
	return link
}

// CopyTree copies a folder to a new one, with modes and times, and as root with owners.
// Files share their blocks where the filesystem can. Sockets and pipes are left out.
func CopyTree(ctx context.Context, from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target := to + strings.TrimPrefix(path, from)
		switch {
		case entry.IsDir():
			err = os.Mkdir(target, info.Mode().Perm()|0o700)
		case entry.Type() == fs.ModeSymlink:
			var link string
			if link, err = os.Readlink(path); err == nil {
				err = os.Symlink(link, target)
			}
		case entry.Type().IsRegular():
			err = errors.Join(copyFile(path, target, info.Mode().Perm()), os.Chtimes(target, time.Time{}, info.ModTime()))
		default:
			return nil
		}
		if owner := info.Sys().(*syscall.Stat_t); err == nil && os.Geteuid() == 0 {
			err = os.Lchown(target, int(owner.Uid), int(owner.Gid))
		}
		return err
	})
}

// copyFile leaves the sharing of blocks on Linux to copy_file_range, which io.Copy uses.
func copyFile(from, to string, mode fs.FileMode) error {
	if clone(from, to) {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
