package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// A place is a file or folder under two names: the one patterns see, and one
// with no symlink among its folders, which is how the kernel reports it.
type place struct{ name, real string }

func (p place) child(base string) place {
	return place{path.Join(p.name, base), filepath.Join(p.real, base)}
}

// A walker visits what its rules select, in name order.
type walker struct {
	rules rules
	// folder is called before the folder is listed, so a watch set there misses nothing.
	folder func(place) error
	file   func(place) error
	// unreadable decides what becomes of an error in listing a folder.
	unreadable func(error) error
}

func (w walker) walk(folder place) error {
	if err := w.folder(folder); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder.real)
	if err != nil && !isGone(err) {
		return w.unreadable(err)
	}
	// A pattern that starts with ".." climbs from the root; nothing below climbs back.
	climbing := folder.name == "." || path.Base(folder.name) == ".."
	if parent := folder.child(".."); climbing && w.rules.spellsOut(parent.name) {
		if err := w.walk(parent); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		if err := w.visit(folder.child(entry.Name()), entry.Type()); err != nil {
			return err
		}
	}
	return nil
}

func (w walker) visit(p place, mode fs.FileMode) error {
	// A link to a folder is followed only where a pattern names it, so there are no cycles.
	if mode&fs.ModeSymlink != 0 && w.rules.spellsOut(p.name) {
		if target, err := realFolder(p.real); err == nil {
			p.real, mode = target, fs.ModeDir
		}
	}
	switch {
	case mode.IsDir() && w.rules.searches(p.name) && !w.rules.isForeign(p):
		return w.walk(p)
	case !mode.IsDir() && w.rules.selects(p.name):
		return w.file(p)
	}
	return nil
}

// realFolder returns the absolute path of a folder with its symlinks resolved.
func realFolder(folder string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(folder)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", folder)
	}
	return filepath.EvalSymlinks(folder)
}

// prepare checks the arguments that Globs and Digest share.
func prepare(root string, patterns []string) (place, rules, error) {
	real, err := realFolder(root)
	if err != nil {
		return place{}, rules{}, err
	}
	r, err := parseRules(root, patterns)
	return place{".", real}, r, err
}

// isGone reports whether err means that nothing is at a path any more.
func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}
