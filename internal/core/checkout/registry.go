//go:build unix

package checkout

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// An Entry ties a stored project to its folder.
type Entry struct {
	// Location is where it was last seen, and has its id.
	Location spec.Location `json:"location"`
	Evidence Evidence      `json:"evidence"`
	// Repository, GitDir and Branch are as last seen, for when the folder is gone.
	Repository string `json:"repository,omitempty"`
	GitDir     string `json:"git_dir,omitempty"`
	Branch     string `json:"branch,omitempty"`
	// RepositoryStamp tells that repository from a later one at its path.
	RepositoryStamp string `json:"repository_stamp,omitempty"`
	// Linked is true for a linked worktree under `worktrees:`.
	Linked bool `json:"linked,omitempty"`
	// Replaced is true once another project has its path.
	Replaced bool `json:"replaced,omitempty"`
	// Rival is another folder with as good a claim to its data.
	Rival *Rival `json:"rival,omitempty"`
}

// A Rival is the folder that had a project's path before, or the one that has it since the project moved.
type Rival struct {
	Evidence Evidence `json:"evidence"`
	// Path is set for the second sort.
	Path string `json:"path,omitempty"`
}

// A Registry holds the entries of one data directory. It is safe to share.
type Registry struct {
	config settings.Settings
	// saving makes edits take turns. Folders are looked at with no lock held.
	saving  sync.Mutex
	entries atomic.Pointer[map[string]Entry]
}

func registryPath(config settings.Settings) string {
	return filepath.Join(config.DataDir, "checkouts.json")
}

// Open reads the registry. Without one that can be read, each folder keeps its path's data.
func Open(config settings.Settings) (*Registry, error) {
	entries, err := state.Load[map[string]Entry](registryPath(config))
	r := &Registry{config: config}
	r.entries.Store(&entries)
	return r, err
}

// Identify returns a location with the id that the supervisor would give it. It writes nothing.
func Identify(config settings.Settings, location spec.Location) spec.Location {
	r, _ := Open(config)
	return r.Resolve(location).Location
}

// Entries returns them by id. The map must not be changed.
func (r *Registry) Entries() map[string]Entry { return *r.entries.Load() }

// edit stores a change. One that cannot be stored still holds for this supervisor.
func (r *Registry) edit(change func(entries map[string]Entry)) error {
	r.saving.Lock()
	defer r.saving.Unlock()
	entries := map[string]Entry{}
	maps.Copy(entries, r.Entries())
	change(entries)
	if reflect.DeepEqual(entries, r.Entries()) {
		return nil
	}
	r.entries.Store(&entries)
	return state.Save(registryPath(r.config), entries)
}

// Record brings a stored project's entry up to date, and makes it if there is none.
func (r *Registry) Record(location spec.Location, linked bool) error {
	c := Of(location.Dir)
	before, known := r.Entries()[location.ID()]
	now, exists := evidenceOf(location)
	if !exists || c.IsAdrift() || before.Replaced || known && before.Evidence.compare(now) == different {
		return nil
	}
	if now.Token == "" {
		giveToken(c)
		now, _ = evidenceOf(location)
	}
	location.Identity = location.ID()
	entry := Entry{
		Location: location, Evidence: now, Linked: linked, Rival: before.Rival,
		Repository: c.Repository, RepositoryStamp: Stamp(c.Repository), GitDir: c.GitDir, Branch: c.Branch(),
	}
	if entry == before {
		return nil
	}
	return r.edit(func(entries map[string]Entry) { entries[location.Identity] = entry })
}

// Forget drops the entries of the projects of which nothing is kept any more.
func (r *Registry) Forget(isKept func(id string) bool) error {
	return r.edit(func(entries map[string]Entry) {
		maps.DeleteFunc(entries, func(id string, _ Entry) bool { return !isKept(id) })
	})
}

// Whereabouts returns where a project is now, as far as that can be found, and whether its folder is gone.
// One that merely cannot be read is not gone. last serves for a project that has no entry.
func (r *Registry) Whereabouts(last spec.Location) (now spec.Location, gone bool) {
	entry, known := r.Entries()[last.ID()]
	if !known {
		return last, IsMissing(last.Dir)
	}
	evidence, exists := evidenceOf(entry.Location)
	if exists && !entry.Replaced && entry.Evidence.compare(evidence) != different {
		return entry.Location, false
	}
	if moved, found := r.findMoved(entry); found {
		return moved, false
	}
	return entry.Location, entry.Replaced || IsMissing(entry.Location.Dir) || entry.Linked && entry.isUnlisted(evidence)
}

// isUnlisted reports whether its repository is there, and no longer has the worktree that it was.
func (e Entry) isUnlisted(now Evidence) bool {
	if _, err := os.Stat(e.Repository); err != nil || Stamp(e.Repository) != e.RepositoryStamp || now.Token != "" && now.Token == e.Evidence.Token {
		return false
	}
	return IsMissing(e.GitDir) || e.Evidence.Token != "" && now.Within != "" && now.Token != e.Evidence.Token
}

// IsRemoved reports whether a linked worktree is gone for good, and not just out of reach.
func (r *Registry) IsRemoved(id string) bool {
	entry := r.Entries()[id]
	if !entry.Linked {
		return false
	}
	now, gone := r.Whereabouts(entry.Location)
	evidence, _ := evidenceOf(now)
	return entry.isUnlisted(evidence) || gone && !IsMissing(filepath.Dir(entry.root()))
}

// root is the top of its checkout as last seen, or else its folder.
func (e Entry) root() string {
	if within := e.Evidence.Within; within != "" && within != "." {
		return strings.TrimSuffix(e.Location.Dir, "/"+within)
	}
	return e.Location.Dir
}

// findMoved looks where git says that it is, and beside where it was, as after a rename.
func (r *Registry) findMoved(e Entry) (spec.Location, bool) {
	const mostNeighbours = 2000
	roots := []string{recordedRoot(e.GitDir)}
	// Git does not record where a main checkout is, but its worktrees lead there.
	for _, other := range r.Entries() {
		if e.GitDir == e.Repository && other.GitDir != other.Repository {
			roots = append(roots, Of(other.Location.Dir).Main().Root)
		}
	}
	knownToGit := len(roots)
	neighbours, _ := os.ReadDir(filepath.Dir(e.root()))
	for _, neighbour := range neighbours[:min(len(neighbours), mostNeighbours)] {
		if neighbour.IsDir() {
			roots = append(roots, filepath.Join(filepath.Dir(e.root()), neighbour.Name()))
		}
	}
	for i, root := range roots {
		if root == "" || root == e.root() {
			continue
		}
		location := spec.LocationOf(filepath.Join(root, e.Evidence.Within, filepath.Base(e.Location.File)))
		now, exists := evidenceOf(location)
		// A neighbour with only the token may be a copy.
		if exists && e.Evidence.compare(now) == same && (i < knownToGit || now.Inode == e.Evidence.Inode) {
			location.Identity = e.Location.ID()
			return location, true
		}
	}
	return spec.Location{}, false
}
