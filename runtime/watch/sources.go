package watch

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Sources is Globs for the files that people edit. It leaves out what editors
// and tools drop beside them, virtual environments and nested checkouts, unless
// a pattern names those. It passes on every path of a burst, the earliest first.
func (w *Watcher) Sources(root string, patterns []string, changed func(paths []string)) (cancel func(), err error) {
	top, rules, err := prepare(root, patterns)
	if err == nil {
		rules.sourcesOnly = true
		t := &sourceTree{tree: tree{root: top, rules: rules}}
		cancel, err = w.subscribe(top.real, t, func(string) {
			if paths := t.takeBurst(); len(paths) > 0 {
				changed(paths)
			}
		})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w", root, err)
	}
	return cancel, nil
}

// A sourceTree is the target of Sources.
type sourceTree struct {
	tree

	mu      sync.Mutex
	burst   []string
	inBurst map[string]bool
}

func (t *sourceTree) collect(path string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.inBurst == nil {
		t.inBurst = map[string]bool{}
	}
	if !t.inBurst[path] {
		t.inBurst[path] = true
		t.burst = append(t.burst, path)
	}
}

func (t *sourceTree) takeBurst() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	paths := t.burst
	t.burst, t.inBurst = nil, nil
	return paths
}

// What editors, file managers and tools leave among sources.
var (
	droppingNames = []string{
		"4913", // Vim's test of whether it can write to a folder
		".DS_Store", "Thumbs.db", ".idea", ".vscode", ".hg", ".svn", ".jj", ".eslintcache",
		"__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox", ".venv", "site-packages",
	}
	droppingPrefixes = []string{".#", "._", ".goutputstream-", ".nfs", ".fuse_hidden"}
	droppingSuffixes = []string{
		"~", "#", ".swp", ".swo", ".swn", ".swx", ".swpx", ".kate-swp", ".crswap", "___jb_tmp___", "___jb_old___", ".pyc", ".tsbuildinfo",
	}
)

// foreignMarkers are the entries that make a folder a checkout or a virtual environment.
var foreignMarkers = []string{".git", "pyvenv.cfg", "conda-meta"}

func (r rules) isDropping(name string) bool {
	if !r.sourcesOnly {
		return false
	}
	base := path.Base(name)
	matches := slices.Contains(droppingNames, base) ||
		slices.ContainsFunc(droppingPrefixes, func(prefix string) bool { return strings.HasPrefix(base, prefix) && !r.mentions(prefix+"*") }) ||
		slices.ContainsFunc(droppingSuffixes, func(suffix string) bool { return strings.HasSuffix(base, suffix) && !r.mentions("*"+suffix) })
	return matches && !r.mentions(base)
}

// isForeign reports whether a folder is a checkout or a virtual environment that no pattern names.
func (r rules) isForeign(folder place) bool {
	if !r.sourcesOnly || folder.name == "." || r.mentions(path.Base(folder.name)) {
		return false
	}
	return slices.ContainsFunc(foreignMarkers, func(marker string) bool {
		_, err := os.Lstat(filepath.Join(folder.real, marker))
		return err == nil
	})
}

// mentions reports whether an include has this very text as a segment, or as a choice in braces.
func (r rules) mentions(text string) bool {
	isBoundary := func(c rune) bool { return strings.ContainsRune("/{,}", c) }
	return slices.ContainsFunc(r.includes, func(p pattern) bool {
		return strings.Contains(p.glob, text) && slices.Contains(strings.FieldsFunc(p.glob, isBoundary), text)
	})
}
