//go:build unix

package api

import (
	"cmp"
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/base/pg"
)

// A Cluster is all that a database tool needs of one. It holds passwords.
type Cluster struct {
	ID string `json:"id"`
	// Owned is true for a cluster that paddock made.
	Owned bool `json:"owned"`
	// Shared is true for the main checkout's, as a worktree sees it.
	Shared  bool      `json:"shared,omitempty"`
	Running bool      `json:"running"`
	Server  pg.Server `json:"server"`
	// Install is zero if no programs of its version are installed.
	Install pg.Install `json:"install"`
	// BinDir is the file's bin_dir, if it has one.
	BinDir string `json:"bin_dir,omitempty"`
	// User is the cluster's user, on the maintenance database.
	User pg.Login `json:"user"`
	// Reader can only read, on paddock's own clusters. On others it is User.
	Reader pg.Login `json:"reader"`
	// Databases holds the login of each declared database's owner, by name.
	Databases []pg.Login `json:"databases"`
}

// StoredData is what paddock keeps for one resource beyond `down`, such as a cluster that it made.
type StoredData struct {
	// Project is the project's path, and Folder that of its file's folder.
	ProjectID string     `json:"project_id"`
	Project   string     `json:"project"`
	Folder    string     `json:"folder"`
	ID        string     `json:"id"`
	Kind      string     `json:"kind"`
	Path      string     `json:"path"`
	Bytes     int64      `json:"bytes"`
	Parts     []DataPart `json:"parts,omitempty"`
	// Replaced is true for what the resource had before a `pull`.
	Replaced bool `json:"replaced,omitempty"`
	// Unused is true if nothing will use it again, so that it waits for `prune --data`.
	Unused bool `json:"unused,omitempty"`
	// KeptSince, if set, is why it is not to be deleted.
	KeptSince string `json:"kept_since,omitempty"`
}

// A DataPart is one database, snapshot or folder of some StoredData.
type DataPart struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// A DataTotal sums up the data of one project.
type DataTotal struct {
	ProjectID string `json:"project_id"`
	Project   string `json:"project"`
	Bytes     int64  `json:"bytes"`
	// Waiting is the part of it that is unused.
	Waiting int64 `json:"waiting_bytes"`
}

// TotalsOf returns a total for each project, by path.
func TotalsOf(items []StoredData) []DataTotal {
	byID := map[string]DataTotal{}
	for _, item := range items {
		total := byID[item.ProjectID]
		total.ProjectID, total.Project, total.Bytes = item.ProjectID, cmp.Or(item.Project, item.ProjectID), total.Bytes+item.Bytes
		if item.Unused {
			total.Waiting += item.Bytes
		}
		byID[item.ProjectID] = total
	}
	totals := slices.AppendSeq([]DataTotal{}, maps.Values(byID))
	slices.SortFunc(totals, func(a, b DataTotal) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.ProjectID, b.ProjectID))
	})
	return totals
}

// A PullRequest replaces a worktree's data with a copy of the main checkout's, and restarts what uses it.
type PullRequest struct {
	ApplyRequest
	DryRun bool `json:"dry_run,omitempty"`
}

// A PullEvent tells of progress. The last one has the result.
type PullEvent struct {
	Notices []Notice `json:"notices,omitempty"`
	Pulled  []Pulled `json:"pulled,omitempty"`
	// Accepted is that of the restart, which swaps the copies in.
	Accepted Accepted `json:"accepted,omitzero"`
}

// Pulled is the data of one resource that was, or would be, copied.
type Pulled struct {
	ID    string `json:"id"`
	Bytes int64  `json:"bytes"`
	// KeptSince, if set, is why its own is left as it is.
	KeptSince string `json:"kept_since,omitempty"`
}

// A DataRequest lists, or deletes, stored data: that of one project or,
// with no location, that of the projects whose folder is gone.
type DataRequest struct {
	Selection
	// All lists that of every project.
	All bool `json:"all,omitempty"`
	// Delete holds those that were listed and confirmed.
	Delete []StoredData `json:"delete,omitempty"`
}
