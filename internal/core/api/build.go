package api

import (
	"time"

	"golang.org/x/mod/semver"
)

// A Build tells one paddock binary from another.
type Build struct {
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
}

// NewerThan compares releases by version, and other builds by when they were made.
func (b Build) NewerThan(other Build) bool {
	if semver.IsValid(b.Version) && semver.IsValid(other.Version) && semver.Compare(b.Version, other.Version) != 0 {
		return semver.Compare(b.Version, other.Version) > 0
	}
	return b.Time.After(other.Time)
}
