package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Globs calls changed once for each burst of changes to the files that
// patterns select, with the first such path, relative to root. The path is "."
// if it is not known, as for a removal while the kernel's queue overflowed.
//
// Patterns are doublestar globs relative to root. One that matches a folder
// selects everything under it. One that starts with "!" excludes, wherever it
// stands; with only those, everything else is selected. Symlinks to folders,
// .git and node_modules are entered only if a pattern leads there without a
// wildcard. Changes of mode or time alone do not count.
func (w *Watcher) Globs(root string, patterns []string, changed func(path string)) (cancel func(), err error) {
	top, rules, err := prepare(root, patterns)
	if err == nil {
		cancel, err = w.subscribe(top.real, &tree{root: top, rules: rules}, changed)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w", root, err)
	}
	return cancel, nil
}

// A tree is the target of Globs.
type tree struct {
	root  place
	rules rules
	// names holds what patterns call each watched folder: through symlinks, several things.
	names map[string][]string
	// sample holds a selected file of each folder, to report if the folder is moved away.
	sample map[string]string
	// since and sum are from the last time that all was known: when it was, and the selected files.
	since time.Time
	sum   nameSum
	// catchingUp makes a scan report the files that were written since.
	catchingUp bool
}

func (t *tree) anyPath() string { return "." }

func (t *tree) scan(s *subscription) error {
	t.names, t.sample = map[string][]string{}, map[string]string{}
	t.sum = 0
	if t.since.IsZero() {
		t.since = time.Now()
	}
	if len(t.rules.includes) == 0 {
		return nil
	}
	// While the root is missing, its return shows in the nearest folder above.
	for above := nearestFolder(t.root.real); above != t.root.real; {
		if err := s.watch(above); err != nil && !isGone(err) {
			return err
		}
		watched := above
		if above = nearestFolder(t.root.real); above == watched {
			return nil
		}
		s.unwatch(watched)
	}
	return t.walker(s, func(p place) {
		t.sum.add(p.name)
		if t.catchingUp && writtenSince(p.real, t.since) {
			s.report(p.name)
		}
	}).walk(t.root)
}

func (t *tree) catchUp(s *subscription) {
	began, before := time.Now(), t.sum
	t.catchingUp = true
	s.rescan()
	t.catchingUp, t.since = false, began
	if t.sum != before {
		s.report(t.anyPath())
	}
}

func nearestFolder(path string) string {
	for path != filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			break
		}
		path = filepath.Dir(path)
	}
	return path
}

// walker watches the folders that it enters and passes selected files to found.
func (t *tree) walker(s *subscription, found func(place)) walker {
	return walker{
		rules: t.rules,
		folder: func(p place) error {
			err := s.watch(p.real)
			// A folder that a container wrote as root should not end the whole watch.
			if isGone(err) || errors.Is(err, fs.ErrPermission) && p != t.root {
				return nil
			}
			if err == nil && !slices.Contains(t.names[p.real], p.name) {
				t.names[p.real] = append(t.names[p.real], p.name)
			}
			return err
		},
		file: func(p place) error {
			t.sample[filepath.Dir(p.real)] = p.name
			found(p)
			return nil
		},
		unreadable: func(error) error { return nil },
	}
}

func (t *tree) notice(s *subscription, path string, op fsnotify.Op) {
	if t.names[t.root.real] == nil {
		if strings.HasPrefix(t.root.real+string(filepath.Separator), path+string(filepath.Separator)) {
			t.startOver(s)
		}
		return
	}
	folder := filepath.Dir(path)
	for _, name := range t.names[folder] {
		// A new checkout or virtual environment begins as an ordinary folder.
		if slices.Contains(foreignMarkers, filepath.Base(path)) && t.rules.isForeign(place{name, folder}) {
			s.rescan()
			return
		}
		t.noticeAt(s, place{name, folder}.child(filepath.Base(path)), op)
	}
}

func (t *tree) noticeAt(s *subscription, p place, op fsnotify.Op) {
	if op.Has(nameChanges) && t.rules.spellsOut(p.name) && t.followedLink(p) {
		s.report(p.name)
		s.rescan()
		return
	}
	if info, err := os.Lstat(p.real); err == nil && op.Has(fsnotify.Create) {
		// Files can land in a new folder before it is watched, so those found there count.
		if err := t.walker(s, func(found place) { s.report(found.name) }).visit(p, info.Mode()); err != nil {
			s.report(p.name) // what cannot be watched may have changed
		}
	} else if t.rules.selects(p.name) && (err != nil || !info.IsDir()) {
		s.report(p.name)
	}
}

// followedLink reports whether p was a symlink to a watched folder.
func (t *tree) followedLink(p place) bool {
	for real, names := range t.names {
		if real != p.real && slices.Contains(names, p.name) {
			return true
		}
	}
	return false
}

func (t *tree) lose(s *subscription, folders []string) {
	for _, folder := range folders {
		if name, ok := t.sample[folder]; ok {
			s.report(name)
		}
		delete(t.sample, folder)
		delete(t.names, folder)
	}
	if t.names[t.root.real] == nil {
		t.startOver(s)
	}
}

// startOver rescans, and counts the selected files that it finds as new.
func (t *tree) startOver(s *subscription) {
	s.rescan()
	for _, name := range t.sample {
		s.report(name)
		return
	}
}
