package forms

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/paddock-run/paddock/internal/file/importer"
)

const maxBytes = 4 << 20

var errChanged = errors.New("the file has changed since this form read it")

// A file is a project's file as it was read.
type file struct {
	path string
	text []byte
	// version tells one text from another. It is empty while there is no file.
	version string
}

func readFile(path string) (file, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return file{path: path}, nil
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return file{}, fmt.Errorf("cannot read the file: %w", err)
	case !info.Mode().IsRegular():
		return file{}, fmt.Errorf("%s is not an ordinary file", path)
	case info.Size() > maxBytes:
		return file{}, fmt.Errorf("%s is larger than 4 MiB, which is the limit", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return file{}, fmt.Errorf("cannot read the file: %w", err)
	}
	return file{path, text, fmt.Sprintf("%x", sha256.Sum256(text))}, nil
}

// replace writes all of text or nothing, unless the file is no longer as it was read.
func (f file) replace(text []byte) error {
	if f.version == "" {
		err := importer.Result{Text: text}.Save(f.path, false)
		if errors.Is(err, fs.ErrExist) {
			return errChanged
		}
		return err
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	// A rename asks only for the folder's permission.
	if err := unix.Access(target, unix.W_OK); err != nil {
		return fmt.Errorf("%w; make the file writable", err)
	}
	pending, err := renameio.NewPendingFile(target, renameio.WithTempDir(filepath.Dir(target)), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if err := copyOwner(target, pending.File); err != nil {
		return fmt.Errorf("its owner would change (%w); use an editor", err)
	}
	if _, err := pending.Write(text); err != nil {
		return err
	}
	// Syncing first leaves an editor the least time between the last look and the rename.
	if err := pending.Sync(); err != nil {
		return err
	}
	if now, err := readFile(f.path); err != nil {
		return err
	} else if now.version != f.version {
		return errChanged
	}
	return pending.CloseAtomicallyReplace()
}

func copyOwner(from string, to *os.File) error {
	var want, have unix.Stat_t
	if err := errors.Join(unix.Stat(from, &want), unix.Fstat(int(to.Fd()), &have)); err != nil {
		return err
	}
	if want.Uid == have.Uid && want.Gid == have.Gid {
		return nil
	}
	return unix.Fchown(int(to.Fd()), int(want.Uid), int(want.Gid))
}
