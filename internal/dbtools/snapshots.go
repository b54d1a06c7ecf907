package dbtools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Snapshot is a copy of a database, kept in its cluster as a database that takes no connections.
type Snapshot struct {
	Database string    `json:"database"`
	Name     string    `json:"name"`
	TakenAt  time.Time `json:"taken_at"`
	Bytes    *int64    `json:"bytes"`
}

// A label is the comment on a snapshot's database, and the only record of it.
type label struct {
	Database string    `json:"database"`
	Name     string    `json:"snapshot"`
	TakenAt  time.Time `json:"taken_at"`
	// Comment is the one that the database had.
	Comment string `json:"comment,omitempty"`
}

func (l label) storedAs() string { return snapshotDatabase(l.Database, l.Name) }

// seal returns the statements that turn a database into this snapshot, but for its name.
func (l label) seal(database string) []string {
	text, _ := json.Marshal(l)
	return []string{comment(database, string(text)), allowConnections(database, false)}
}

// newLabel names a snapshot that has no name after the time.
func (a admin) newLabel(ctx context.Context, of *catalogEntry, name, prefix string) (*label, error) {
	l := &label{Database: of.Name, Name: name, TakenAt: time.Now(), Comment: of.Comment}
	if name != "" {
		return l, checkName("snapshot", name)
	}
	stamp := prefix + l.TakenAt.Format("20060102-150405")
	l.Name = stamp
	for n := 2; ; n++ {
		if taken, err := a.find(ctx, l.storedAs()); err != nil || taken == nil {
			return l, err
		}
		l.Name = fmt.Sprint(stamp, "-", n)
	}
}

// Snapshots returns those of one database, or of all, oldest first.
func (c Cluster) Snapshots(ctx context.Context, database string) ([]Snapshot, error) {
	conn, err := c.connect(ctx, c.User, c.StatementTimeout)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	return listSnapshots(ctx, conn, database)
}

func listSnapshots(ctx context.Context, conn *pgx.Conn, database string) ([]Snapshot, error) {
	rows, err := collect[struct {
		Name, Comment string
		Bytes         *int64
	}](ctx, conn, `select datname, coalesce(shobj_description(d.oid, 'pg_database'), ''), `+databaseSize+`
		from pg_database d where strpos(datname, $1) = 1`, snapshotPrefix)
	snapshots := []Snapshot{}
	for _, row := range rows {
		var l label
		if json.Unmarshal([]byte(row.Comment), &l) == nil && l.storedAs() == row.Name && (database == "" || database == l.Database) {
			snapshots = append(snapshots, Snapshot{l.Database, l.Name, l.TakenAt, row.Bytes})
		}
	}
	slices.SortFunc(snapshots, func(a, b Snapshot) int { return a.TakenAt.Compare(b.TakenAt) })
	return snapshots, err
}

// findSnapshot takes no name to mean the newest.
func (a admin) findSnapshot(ctx context.Context, database, name string) (Snapshot, error) {
	snapshots, err := listSnapshots(ctx, a.worker, database)
	if err != nil {
		return Snapshot{}, err
	} else if len(snapshots) == 0 {
		return Snapshot{}, fmt.Errorf("%q has no snapshots; take one with `paddock db snapshot`", database)
	}
	for _, snapshot := range slices.Backward(snapshots) {
		if name == "" || name == snapshot.Name {
			return snapshot, nil
		}
	}
	return Snapshot{}, fmt.Errorf("%q has no snapshot %q; see `paddock db snapshot --list`", database, name)
}

// TakeSnapshot ends a database's sessions and copies it. It confirms only to replace a snapshot.
func (c Cluster) TakeSnapshot(ctx context.Context, database, name string, confirm Confirm) (snapshot Snapshot, err error) {
	if err := c.guard("snapshot", database); err != nil {
		return snapshot, err
	}
	err = c.administerAsking(ctx, confirm, func(a admin, confirm Confirm) error {
		source, err := a.find(ctx, database)
		if err != nil {
			return err
		} else if source == nil {
			return c.errNoDatabase(database)
		}
		l, err := a.newLabel(ctx, source, name, "")
		if err != nil {
			return err
		}
		if old, err := a.find(ctx, l.storedAs()); err != nil {
			return err
		} else if old != nil {
			if err := confirm(fmt.Sprintf("replace the snapshot %q of %q", name, database)); err != nil {
				return err
			}
		}
		if err := a.copyOver(ctx, l.storedAs(), source, source, l.seal); err != nil {
			return err
		}
		snapshot, err = a.findSnapshot(ctx, database, l.Name)
		return err
	})
	return snapshot, err
}

// Restore replaces a database, which may be gone, with a copy of the named snapshot or else the newest.
func (c Cluster) Restore(ctx context.Context, database, name string, confirm Confirm) (snapshot Snapshot, err error) {
	if err := c.guard("restore", database); err != nil {
		return snapshot, err
	}
	err = c.administerAsking(ctx, confirm, func(a admin, confirm Confirm) error {
		if snapshot, err = a.findSnapshot(ctx, database, name); err != nil {
			return err
		}
		source, err := a.find(ctx, snapshotDatabase(database, snapshot.Name))
		if err != nil {
			return err
		} else if source == nil {
			return fmt.Errorf("the snapshot %q has just been dropped", snapshot.Name)
		}
		var l label
		if err := json.Unmarshal([]byte(source.Comment), &l); err != nil {
			return err
		}
		access, err := a.find(ctx, database)
		if err != nil {
			return err
		} else if access == nil {
			access = source
		} else if err := confirm(fmt.Sprintf("replace all data in the database %q of %s with the snapshot %q", database, c.ID, snapshot.Name)); err != nil {
			return err
		}
		return a.copyOver(ctx, database, source, access, func(name string) []string { return []string{comment(name, l.Comment)} })
	})
	return snapshot, err
}

// DeleteSnapshot drops the named snapshot.
func (c Cluster) DeleteSnapshot(ctx context.Context, database, name string, confirm Confirm) (snapshot Snapshot, err error) {
	if err := checkName("snapshot", name); err != nil {
		return snapshot, err
	}
	err = c.administerAsking(ctx, confirm, func(a admin, confirm Confirm) error {
		if snapshot, err = a.findSnapshot(ctx, database, name); err != nil {
			return err
		}
		if err := confirm(fmt.Sprintf("delete the snapshot %q of %q", name, database)); err != nil {
			return err
		}
		return a.drop(ctx, snapshotDatabase(database, name))
	})
	return snapshot, err
}
