//go:build unix

package api

import "github.com/paddock-run/paddock/internal/base/pg"

// A Cluster is all that a database tool needs of one. It holds passwords.
type Cluster struct {
	ID string `json:"id"`
	// Owned is true for a cluster that paddock made.
	Owned   bool      `json:"owned"`
	Running bool      `json:"running"`
	Server  pg.Server `json:"server"`
	// Install is zero if no programs of its version are installed.
	Install pg.Install `json:"install"`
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
	Project string `json:"project"`
	Folder  string `json:"folder"`
	ID      string `json:"id"`
	Kind    string `json:"kind"`
	Path    string `json:"path"`
	Bytes   int64  `json:"bytes"`
}

// A DataRequest lists, or deletes, stored data: that of one project or,
// with no location, that of the projects whose folder is gone.
type DataRequest struct {
	Selection
	// Delete holds those that were listed and confirmed.
	Delete []StoredData `json:"delete,omitempty"`
}
