//go:build unix

package postgres

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/paddock-run/paddock/runtime/state"
)

// rootHomes holds the clusters of a root whose data directory no other account can reach.
const rootHomes = "/var/lib/paddock"

// A place names one cluster of paddock's own. Its home, the folder that holds its data,
// is found from there and never by a stored path, so a data directory can be moved or copied.
type place struct{ dataDir, project, id string }

func keptRoot(dataDir string) string { return filepath.Join(dataDir, "clusters") }

func (p place) usualHome() string { return filepath.Join(keptRoot(p.dataDir), p.project, p.id) }
func (p place) keptPath() string  { return p.usualHome() + ".json" }

// findHome returns the cluster's home, or "" if it has none yet.
func (p place) findHome() string {
	if exists(p.usualHome()) {
		return p.usualHome()
	}
	if os.Geteuid() != 0 {
		return ""
	}
	stored, _ := state.Load[kept](p.keptPath())
	homes, _ := filepath.Glob(filepath.Join(rootHomes, p.project+"-"+p.id+"-????????"))
	for _, home := range homes {
		// The first release wrote down no owner.
		owner, _ := os.ReadFile(ownerFile(home))
		if string(owner) == p.dataDir || home == stored.Home && !p.at(string(owner)).names(home) {
			return home
		}
	}
	return ""
}

// ownerFile holds the data directory that a home under rootHomes belongs to. It is beside the home, where only root can write.
func ownerFile(home string) string { return home + ".owner" }

func (p place) at(dataDir string) place { return place{dataDir, p.project, p.id} }

// names tells a data directory that was copied, and still names the home, from one that was moved away.
func (p place) names(home string) bool {
	stored, _ := state.Load[kept](p.keptPath())
	return p.dataDir != "" && stored.Home == home
}

// newHome is in the data directory, unless the server's account could not get there.
func (p place) newHome() string {
	if os.Geteuid() == 0 {
		for dir := filepath.Dir(p.dataDir); dir != "/"; dir = filepath.Dir(dir) {
			if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o001 == 0 {
				sum := sha256.Sum256([]byte(p.dataDir))
				return filepath.Join(rootHomes, fmt.Sprintf("%s-%s-%x", p.project, p.id, sum[:4]))
			}
		}
	}
	return p.usualHome()
}

// claim makes a home, or takes up one that is there, and lets the server's account in.
func (p place) claim(home string, who account) error {
	if err := os.MkdirAll(home, 0o700); err != nil || who == nil {
		return err
	}
	top := p.dataDir
	if filepath.Dir(home) == rootHomes {
		top = rootHomes
		if err := renameio.WriteFile(ownerFile(home), []byte(p.dataDir), 0o600); err != nil {
			return err
		}
	}
	// The account may pass through these, and still list and read nothing.
	for dir := filepath.Dir(home); strings.HasPrefix(dir, top); dir = filepath.Dir(dir) {
		info, err := os.Stat(dir)
		if err == nil {
			err = os.Chmod(dir, info.Mode()|0o011)
		}
		if err != nil {
			return err
		}
	}
	return give(who, home)
}

// places returns those of a data directory that have a home or a record, even a corrupt one.
func places(dataDir string) (all []place) {
	names, _ := fs.Glob(os.DirFS(keptRoot(dataDir)), "*/*")
	for _, name := range names {
		project, file := path.Split(name)
		id, _, _ := strings.Cut(file, ".")
		if found := (place{dataDir, path.Clean(project), id}); !slices.Contains(all, found) {
			all = append(all, found)
		}
	}
	return all
}
