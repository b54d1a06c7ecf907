//go:build unix

package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// rootHomes holds the clusters of a root whose data directory no other account can reach.
const rootHomes = "/var/lib/paddock"

// kept is what is stored of a cluster beyond `down` and `prune`.
type kept struct {
	Project spec.Location `json:"project"`
	// Home holds the data and the log of a cluster that paddock made, and is empty for any other.
	Home          string `json:"home,omitempty"`
	AdminPassword string `json:"admin_password,omitempty"`
	// Epoch changes when the cluster or a declared database is made anew.
	Epoch string `json:"epoch,omitempty"`
}

func keptRoot(dataDir string) string { return filepath.Join(dataDir, "clusters") }

func (r *runner) keptPath(id string) string {
	return filepath.Join(keptRoot(r.host.Settings.DataDir), r.host.Project, id+".json")
}

// loadKept takes a corrupt file for none: the home and password are then derived as they first were.
func (r *runner) loadKept(id string) (kept, error) {
	stored, err := state.Load[kept](r.keptPath(id))
	if errors.Is(err, state.ErrCorrupt) {
		r.host.Notify(id, state.Quarantine(r.keptPath(id), err, r.host.ReadOnly))
		return kept{}, nil
	}
	return stored, err
}

func (r *runner) keep(l launch, epoch string) error {
	before, err := r.loadKept(l.id)
	now := kept{Project: l.project, Epoch: epoch}
	if l.owned {
		now.Home, now.AdminPassword = filepath.Dir(l.dataDir), l.admin.Password
	} else {
		// The id may have been paddock's own cluster, whose data is still to be found.
		now.Home, now.AdminPassword = before.Home, before.AdminPassword
	}
	if err != nil || now == before {
		return err
	}
	return state.Save(r.keptPath(l.id), now)
}

// Epoch names the present contents of a cluster.
func (r *runner) Epoch(id string) string {
	stored, _ := r.loadKept(id)
	return stored.Epoch
}

// newHome is in the data directory, unless the server's account could not get there.
func (r *runner) newHome(id, unique string) string {
	dataDir := r.host.Settings.DataDir
	if os.Geteuid() == 0 {
		for dir := filepath.Dir(dataDir); dir != "/"; dir = filepath.Dir(dir) {
			if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o001 == 0 {
				return filepath.Join(rootHomes, r.host.Project+"-"+id+"-"+unique[:8])
			}
		}
	}
	return strings.TrimSuffix(r.keptPath(id), ".json")
}

// allKept returns the clusters that paddock has made in a data directory, by the file that tells of each.
func allKept(dataDir string) map[string]kept {
	all := map[string]kept{}
	names, _ := fs.Glob(os.DirFS(keptRoot(dataDir)), "*/*.json")
	for _, name := range names {
		path := filepath.Join(keptRoot(dataDir), name)
		if stored, err := state.Load[kept](path); err == nil && stored.Home != "" {
			all[path] = stored
		}
	}
	return all
}

// Stored lists the clusters that paddock has made in a data directory, for the projects that match.
func Stored(dataDir string, match func(spec.Location) bool) []api.StoredData {
	found, all := []api.StoredData{}, allKept(dataDir)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if stored := all[path]; match(stored.Project) {
			found = append(found, api.StoredData{Project: stored.Project.Path, Folder: stored.Project.Dir, ID: strings.TrimSuffix(filepath.Base(path), ".json"), Path: stored.Home})
		}
	}
	return found
}

// ListData implements kind.DataKeeper.
func (Kind) ListData(dataDir string) []api.StoredData {
	return Stored(dataDir, func(spec.Location) bool { return true })
}

// SizeOfData implements kind.DataKeeper.
func (Kind) SizeOfData(data api.StoredData) int64 { return disk.Usage(data.Path) }

// DeleteData implements kind.DataKeeper.
func (Kind) DeleteData(dataDir string, data api.StoredData) error { return Delete(dataDir, data) }

// Delete removes a cluster that Stored has listed.
func Delete(dataDir string, data api.StoredData) error {
	table, err := probes.Snapshot()
	if err != nil {
		return err
	} else if len(table.Postgres(filepath.Join(data.Path, "data"))) > 0 {
		return api.Refusef("the server of %s still runs; stop it with `paddock down --project %s`", data.Path, data.Project)
	}
	// Renamed first, so that an interrupted delete leaves nothing that looks like a cluster.
	_ = os.Rename(filepath.Join(data.Path, "data"), filepath.Join(data.Path, "deleted"))
	if err := os.RemoveAll(data.Path); err != nil {
		return fmt.Errorf("cannot delete the cluster: %w", err)
	}
	for path, stored := range allKept(dataDir) {
		if stored.Home == data.Path {
			err = os.Remove(path)
			// The project's folder goes with its last cluster.
			_ = os.Remove(filepath.Dir(path))
		}
	}
	return err
}
