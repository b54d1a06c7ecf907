package pg

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// An Upgrade moves a cluster that paddock made to a newer major version.
type Upgrade struct {
	From, To Install
	// Report is told of each step as it begins.
	Report func(step string)
}

// AsideDir is where a cluster's data of one major version lies while another version's is in dataDir.
func AsideDir(dataDir string, major int) string { return dataDir + "-" + strconv.Itoa(major) }

// VersionsAside returns the major versions that a cluster of paddock's own keeps beside dataDir, oldest first.
func VersionsAside(dataDir string) (majors []int) {
	entries, _ := os.ReadDir(filepath.Dir(dataDir))
	for _, entry := range entries {
		ending, isAside := strings.CutPrefix(entry.Name(), filepath.Base(dataDir)+"-")
		if major, err := strconv.Atoi(ending); isAside && err == nil {
			majors = append(majors, major)
		}
	}
	slices.Sort(majors)
	return majors
}

// DeleteAside renames first, so that an interrupted delete leaves nothing that looks like a cluster.
func DeleteAside(dataDir string, major int) error {
	deleted := filepath.Join(filepath.Dir(dataDir), "deleted")
	if err := os.RemoveAll(deleted); err != nil {
		return err
	}
	return errors.Join(os.Rename(AsideDir(dataDir, major), deleted), os.RemoveAll(deleted))
}
