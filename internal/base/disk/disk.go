// Package disk measures folders.
package disk

import (
	"io/fs"
	"path/filepath"
)

// Usage returns the size of the files in a folder. What cannot be read counts as nothing.
func Usage(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}
