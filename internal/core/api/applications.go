//go:build unix

package api

import (
	"strings"

	"github.com/paddock-run/paddock/reconcile"
)

// ApplicationOf returns the application of a resource. One at the top level is its own.
func ApplicationOf(resourceID string) string {
	name, _, _ := strings.Cut(resourceID, "/")
	return name
}

// ApplicationID names the application of a resource among those of all projects.
func ApplicationID(projectID, resourceID string) string {
	return projectID + ":" + ApplicationOf(resourceID)
}

// A Tally counts resources by state.
type Tally map[reconcile.State]int

// Add counts a resource, unless it is switched off and so not missed.
func (t Tally) Add(state reconcile.State, enabled bool) {
	if state != reconcile.Stopped || enabled {
		t[state]++
	}
}

// Status sums the states up in one word.
func (t Tally) Status() string {
	switch {
	case t[reconcile.Crashed]+t[reconcile.Blocked]+t[reconcile.Unhealthy] > 0:
		return "failed"
	case t[reconcile.Starting]+t[reconcile.Waiting] > 0:
		return "starting"
	case t[reconcile.Stopping] > 0:
		return "stopping"
	case t[reconcile.Asleep] > 0:
		return "asleep"
	case t[reconcile.Stopped] == 0 && t[reconcile.Ready]+t[reconcile.Done] > 0:
		return "ready"
	case t[reconcile.Ready] > 0:
		return "partial"
	default:
		return "stopped"
	}
}

// An Overview is a project with what its file says of each resource.
type Overview struct {
	Project  Project  `json:"project"`
	Warnings []string `json:"warnings"`
	// Edited is true when the file's resources differ from those last applied.
	Edited    bool     `json:"edited"`
	Resources []Detail `json:"resources"`
}

// A Detail is a resource with its definition: the one it runs by, or else the file's.
type Detail struct {
	Resource
	Description string `json:"description"`
	// Enabled is whether starting its application starts it.
	Enabled bool `json:"enabled"`
	Job     bool `json:"job"`
	// Page is true if a browser can open its ports.
	Page     bool     `json:"page"`
	Needs    []string `json:"needs"`
	Dir      string   `json:"dir"`
	Command  string   `json:"command"`
	Schedule string   `json:"schedule"`
	// ReplicaOf is the id that the file gives to it and the other replicas, if it is one.
	ReplicaOf string `json:"replica_of"`
	HasData   bool   `json:"has_data"`
	// Shared is true if the main checkout runs it.
	Shared bool `json:"shared"`
	// LastError is the line of a crashed one's output that names the error, if any does.
	LastError string `json:"last_error"`
}
