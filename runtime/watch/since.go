package watch

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"time"
)

// SourcesSince looks at the files that Sources would watch, and reads none of
// them. It returns those that were written after since, which may be zero for
// none, and a sum of all their names, by which a later call can tell a removal.
func SourcesSince(root string, patterns []string, since time.Time) (written []string, names string, err error) {
	top, rules, err := prepare(root, patterns)
	var sum nameSum
	if err == nil {
		rules.sourcesOnly = true
		err = walker{
			rules:  rules,
			folder: func(place) error { return nil },
			file: func(p place) error {
				sum.add(p.name)
				if !since.IsZero() && writtenSince(p.real, since) {
					written = append(written, p.name)
				}
				return nil
			},
			unreadable: func(error) error { return nil },
		}.walk(top)
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot look at the files in %s: %w", root, err)
	}
	return written, fmt.Sprintf("%016x", uint64(sum)), nil
}

// A nameSum stands for a set of names.
type nameSum uint64

func (s *nameSum) add(name string) {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	*s += nameSum(hash.Sum64())
}

// writtenSince trusts neither of a file's times alone: chmod moves its change
// time, and an archive or a rename can give it any modification time.
func writtenSince(file string, since time.Time) bool {
	modified, changed, err := fileTimes(file)
	if err != nil || !changed.After(since) {
		return false
	}
	if modified.After(since) {
		return true
	}
	// An old file that was moved here shows in the time of its folder.
	folder, err := os.Stat(filepath.Dir(file))
	return err == nil && folder.ModTime().After(since)
}
