//go:build unix

package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/base/pg/pgdial"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// Stored lists the clusters that paddock has made in a data directory, for the projects that match.
func Stored(dataDir string, match func(spec.Location) bool) []api.StoredData {
	found := []api.StoredData{}
	for _, p := range places(dataDir) {
		stored, _ := state.Load[kept](p.keptPath())
		home := p.findHome()
		if home == "" && stored.Home != "" {
			// Its data is missing, and deleting it is how to start afresh.
			home = p.usualHome()
		}
		if home != "" && match(stored.Project) {
			found = append(found, api.StoredData{ProjectID: p.project, Project: stored.Project.Path, Folder: stored.Project.Dir, ID: p.id, Path: home})
		}
	}
	return found
}

// ListData implements kind.DataKeeper.
func (Kind) ListData(dataDir string) []api.StoredData {
	return Stored(dataDir, func(spec.Location) bool { return true })
}

// MeasureData implements kind.DataKeeper. Its parts are its databases and snapshots.
func (Kind) MeasureData(dataDir string, data api.StoredData) (bytes int64, parts []api.DataPart) {
	stored, _ := state.Load[kept](place{dataDir, data.ProjectID, data.ID}.keptPath())
	cluster := filepath.Join(data.Path, "data")
	if now, err := askContents(context.Background(), cluster, stored.AdminPassword); err == nil {
		stored.Contents = now
	}
	folders, _ := os.ReadDir(filepath.Join(cluster, "base"))
	for _, folder := range folders {
		name, known := stored.Contents[folder.Name()]
		// Those under this were made by initdb.
		const firstUserOID = 16384
		if oid, _ := strconv.Atoi(folder.Name()); !known && oid >= firstUserOID {
			name = "database with the oid " + folder.Name()
		}
		if name != "" {
			parts = append(parts, api.DataPart{Name: name, Bytes: disk.Usage(filepath.Join(cluster, "base", folder.Name()))})
		}
	}
	for _, major := range pg.VersionsAside(cluster) {
		parts = append(parts, api.DataPart{Name: fmt.Sprintf("its PostgreSQL %d data, not in use", major), Bytes: disk.Usage(pg.AsideDir(cluster, major))})
	}
	slices.SortFunc(parts, func(a, b api.DataPart) int { return strings.Compare(a.Name, b.Name) })
	return disk.Usage(data.Path), parts
}

// askContents asks a running server of paddock's own what each of its databases is, by oid.
func askContents(ctx context.Context, dataDir, adminPassword string) (map[string]string, error) {
	const limit = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	conn, err := pgdial.Connect(ctx, pg.Server{DataDir: dataDir}, pg.Login{User: adminRole, Password: adminPassword, Database: "postgres", Plain: true})
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()
	rows, _ := conn.Query(ctx, "select oid::text, datname::text, coalesce(shobj_description(oid, 'pg_database'), '') from pg_database where not datistemplate")
	contents := map[string]string{}
	var oid, name, comment string
	_, err = pgx.ForEachRow(rows, []any{&oid, &name, &comment}, func() error {
		contents[oid] = "database " + name
		var label struct{ Database, Snapshot string }
		if json.Unmarshal([]byte(comment), &label) == nil && label.Snapshot != "" {
			contents[oid] = fmt.Sprintf("snapshot %s of %s", label.Snapshot, label.Database)
		}
		return nil
	})
	return contents, err
}

// noteContents is for a server that is about to stop, after which nobody could ask it.
func (r *runner) noteContents(ctx context.Context, id, dataDir string) {
	stored, _ := r.loadKept(id)
	if contents, err := askContents(ctx, dataDir, stored.AdminPassword); err == nil {
		_ = r.editKept(id, func(stored *kept) { stored.Contents = contents })
	}
}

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
	for _, major := range pg.VersionsAside(filepath.Join(data.Path, "data")) {
		if err := pg.DeleteAside(filepath.Join(data.Path, "data"), major); err != nil {
			return fmt.Errorf("cannot delete the cluster: %w", err)
		}
	}
	// Renamed first, so that an interrupted delete leaves nothing that looks like a cluster.
	_ = os.RemoveAll(filepath.Join(data.Path, "deleted"))
	_ = os.Rename(filepath.Join(data.Path, "data"), filepath.Join(data.Path, "deleted"))
	if err := os.RemoveAll(data.Path); err != nil {
		return fmt.Errorf("cannot delete the cluster: %w", err)
	}
	_ = os.Remove(ownerFile(data.Path))
	keptPath := place{dataDir, data.ProjectID, data.ID}.keptPath()
	// This takes in the corrupt records that were set aside.
	records, _ := fs.Glob(os.DirFS(filepath.Dir(keptPath)), filepath.Base(keptPath)+"*")
	var failed failures.List
	for _, name := range records {
		failed.Add(os.Remove(filepath.Join(filepath.Dir(keptPath), name)))
	}
	// The project's folder goes with its last cluster.
	_ = os.Remove(filepath.Dir(keptPath))
	return failed.Err()
}
