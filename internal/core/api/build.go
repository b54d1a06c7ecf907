package api

import (
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
)

// A Build tells one paddock binary from another.
type Build struct {
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
}

// NewerThan compares releases by version, and other builds by when they were made.
func (b Build) NewerThan(other Build) bool {
	mine, theirs := b.release(), other.release()
	if mine != nil && theirs != nil && !mine.Equal(theirs) {
		return mine.GreaterThan(theirs)
	}
	return b.Time.After(other.Time)
}

// release returns nil unless the version is a tag such as v1.2.3.
func (b Build) release() *semver.Version {
	version, err := semver.NewVersion(b.Version)
	if err != nil || !strings.HasPrefix(b.Version, "v") {
		return nil
	}
	return version
}
