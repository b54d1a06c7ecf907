package watch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fsnotify/fsnotify"
)

// maxLinks ends a cycle of symlinks, at the depth where Linux does.
const maxLinks = 40

// Files calls changed once for each burst of changes to the given files, with
// the first such path as it was given. A file, and its folder, need not exist
// yet. For a symlink, both a new target and a change to the target count.
func (w *Watcher) Files(paths []string, changed func(path string)) (cancel func(), err error) {
	var files fileSet
	for _, given := range paths {
		absolute, err := filepath.Abs(given)
		if err != nil {
			return nil, fmt.Errorf("cannot watch %s: %w", given, err)
		}
		files = append(files, &file{given: given, absolute: absolute})
	}
	if cancel, err = w.subscribe(commonRoot, files, changed); err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w", strings.Join(paths, ", "), err)
	}
	return cancel, nil
}

// A fileSet is the target of Files. It watches folders, because a watch on a
// file ends when an editor renames another over it.
type fileSet []*file

type file struct {
	given, absolute string
	route           []string    // see routeTo
	info            os.FileInfo // nil while the file is missing
}

func (files fileSet) anyPath() string {
	if len(files) == 0 {
		return "."
	}
	return files[0].given
}

func (files fileSet) scan(s *subscription) error {
	for _, f := range files {
		seenBefore, before := f.route != nil, f.info
		if err := f.watchRoute(s); err != nil {
			return err
		}
		f.info, _ = os.Stat(f.absolute)
		if seenBefore && (before != nil || f.info != nil) && !os.SameFile(before, f.info) {
			s.report(f.given)
		}
	}
	return nil
}

// watchRoute repeats until the route holds still, so that no step falls before its watch.
func (f *file) watchRoute(s *subscription) error {
	for f.route = nil; ; {
		route := routeTo(f.absolute)
		if slices.Equal(route, f.route) {
			return nil
		}
		f.route = route
		for _, entry := range route {
			if err := s.watch(filepath.Dir(entry)); err != nil && !isGone(err) {
				return err
			}
		}
	}
}

func (files fileSet) notice(s *subscription, path string, op fsnotify.Op) {
	onRoute := false
	for _, f := range files {
		if !slices.Contains(f.route, path) {
			continue
		}
		onRoute = true
		if f.info != nil {
			s.report(f.given)
		}
	}
	if onRoute && op.Has(nameChanges) {
		s.rescan()
	}
}

func (files fileSet) catchUp(s *subscription) {
	before := make([]os.FileInfo, len(files))
	for i, f := range files {
		before[i] = f.info
	}
	s.rescan()
	for i, f := range files {
		if before[i] != nil && f.info != nil && (!f.info.ModTime().Equal(before[i].ModTime()) || f.info.Size() != before[i].Size()) {
			s.report(f.given)
		}
	}
}

func (files fileSet) lose(s *subscription, _ []string) {
	s.rescan()
}

// routeTo returns the real paths of the entries that decide what path holds:
// each symlink on the way, and then the file or the first thing that is missing.
func routeTo(path string) []string {
	const separator = string(filepath.Separator)
	var links []string
	at, ahead := separator, strings.Split(path, separator)
	for followed := 0; len(ahead) > 0 && followed < maxLinks; {
		folder := at
		at, ahead = filepath.Join(folder, ahead[0]), ahead[1:]
		target, err := os.Readlink(at)
		if err != nil {
			if info, err := os.Lstat(at); err != nil || !info.IsDir() {
				break
			}
			continue
		}
		// The links in "/", such as /tmp on macOS, are fixtures of the system.
		if followed++; folder != separator {
			links = append(links, at)
		}
		at, ahead = folder, append(strings.Split(target, separator), ahead...)
		if filepath.IsAbs(target) {
			at = separator
		}
	}
	return append(links, at)
}
