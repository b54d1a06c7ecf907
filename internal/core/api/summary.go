//go:build unix

package api

import (
	"time"

	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// A Summary is every project at a glance. It holds nothing that changes while all is steady.
type Summary struct {
	Projects []ProjectSummary `json:"projects"`
}

// A ProjectSummary has the Status of a Tally.
type ProjectSummary struct {
	Project
	Location  spec.Location     `json:"location"`
	Status    string            `json:"status"`
	Resources []ResourceSummary `json:"resources"`
}

// A ResourceSummary keeps the last crash, since a restart may follow too soon for the state to be seen.
type ResourceSummary struct {
	ID        string          `json:"id"`
	State     reconcile.State `json:"state"`
	Crash     Crash           `json:"crash,omitzero"`
	PublicURL string          `json:"public_url,omitempty"`
}

// A Crash stands for itself and for the loop that it began, if any.
type Crash struct {
	Time   time.Time `json:"time"`
	Reason string    `json:"reason"`
}
