//go:build unix

package guard

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/paddock-run/paddock/internal/core/api"
)

// Marker is the file that makes a folder a dev home. Only such a home is ever
// deleted, and only in one does the fake agent run real commands.
const Marker = ".ppd-home"

// NewHome returns where a new dev home goes. The suffix must be hard to guess.
func (e Env) NewHome(name, suffix string) string {
	return filepath.Join(resolved(cmp.Or(e["TMPDIR"], "/tmp")), "ppd-"+name+"-"+suffix)
}

// Home refuses a folder that is not strictly inside a temp folder, or that overlaps the real daemon's home.
func (e Env) Home(home string) error {
	if !filepath.IsAbs(home) || slices.Contains(strings.Split(home, "/"), "..") {
		return api.Refusef("refusing the home %q: a dev home is a plain absolute path", home)
	}
	real := resolved(home)
	if err := e.Outside(home); err != nil {
		return err
	}
	if !e.isTemporary(real) {
		return api.Refusef("refusing the home %s: a dev home must be inside a temp folder (%s)", home, strings.Join(e.tempRoots(), ", "))
	}
	if info, err := os.Stat(real); err == nil && int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return api.Refusef("refusing the home %s: it is another user's", home)
	}
	return nil
}

// Outside refuses a folder that overlaps the real daemon's home.
func (e Env) Outside(folder string) error {
	for _, protected := range e.realHomes() {
		// Case is ignored, as most disks of macOS do.
		if a, b := strings.ToLower(resolved(folder)), strings.ToLower(protected); a == b || isInside(a, b) || isInside(b, a) {
			return api.Refusef("refusing %s: it overlaps %s, which belongs to your real Paseo", folder, protected)
		}
	}
	return nil
}

// MakeHome creates a dev home, or takes up one that was kept.
func (e Env) MakeHome(home string) error {
	if err := e.Home(home); err != nil {
		return err
	}
	if err := os.Mkdir(home, 0o700); errors.Is(err, fs.ErrExist) {
		// It is empty if its maker died before marking it.
		if entries, err := os.ReadDir(home); err != nil || len(entries) > 0 {
			return Marked(home)
		}
	} else if err != nil {
		return fmt.Errorf("cannot make a dev home: %w; set TMPDIR to a folder that you can write to", err)
	}
	return os.WriteFile(filepath.Join(home, Marker), []byte("This is the home of a Paseo dev daemon, and is deleted with it.\n"), 0o600)
}

// RemoveHome deletes a dev home. One that is gone already is no error.
func (e Env) RemoveHome(home string) error {
	if _, err := os.Lstat(home); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := cmp.Or(e.Home(home), Marked(home)); err != nil {
		return err
	}
	// The marker goes last, so that a removal that was cut short can be finished.
	entries, err := os.ReadDir(home)
	for _, entry := range entries {
		if entry.Name() != Marker {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(home, entry.Name())))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot remove its home: %w", err)
	}
	return os.RemoveAll(home)
}

// Marked refuses a folder that was not made as a dev home, and a link to one that was.
func Marked(home string) error {
	folder, err := os.Lstat(filepath.Clean(home))
	marker, markerErr := os.Lstat(filepath.Join(home, Marker))
	if err != nil || markerErr != nil || !folder.IsDir() || !marker.Mode().IsRegular() {
		return api.Refusef("refusing the home %s: it is not a folder with a %s marker, so it was not made for a dev daemon; it is left as it is", home, Marker)
	}
	return nil
}

func (e Env) tempRoots() (roots []string) {
	for _, root := range []string{e["TMPDIR"], "/tmp", "/private/tmp"} {
		if root != "" && !slices.Contains(roots, resolved(root)) {
			roots = append(roots, resolved(root))
		}
	}
	return roots
}

func (e Env) isTemporary(path string) bool {
	return slices.ContainsFunc(e.tempRoots(), func(root string) bool { return isInside(path, root) })
}

func (e Env) realHomes() (homes []string) {
	account, err := user.Current()
	if err == nil && account.HomeDir != "" {
		homes = append(homes, resolved(filepath.Join(account.HomeDir, ".paseo")))
	}
	if e["HOME"] != "" {
		homes = append(homes, resolved(filepath.Join(e["HOME"], ".paseo")))
	}
	named := e[HomeVariable]
	if rest, ok := strings.CutPrefix(named, "~/"); ok {
		named = filepath.Join(e["HOME"], rest)
	}
	// A process that needs a dev daemon has that daemon's home here.
	if named != "" && (!e.isTemporary(resolved(named)) || Marked(named) != nil && exists(named)) {
		homes = append(homes, resolved(named))
	}
	return homes
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isInside(path, folder string) bool {
	return path != folder && strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// resolved follows the symbolic links in as much of a path as exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	} else if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}
