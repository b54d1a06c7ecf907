package checkout

import (
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// FilesStamp is other text once a project's file is saved, or one of those that it was last loaded with. That may be nil.
func FilesStamp(location spec.Location, loaded *spec.Project) string {
	paths := []string{location.File, spec.OverrideFile(location.File)}
	if loaded != nil {
		for _, source := range loaded.Sources {
			paths = append(paths, resolve.PathFrom(location.Dir, source, ""))
		}
	}
	stamp := sha256.New()
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			_, _ = fmt.Fprintln(stamp, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", stamp.Sum(nil)[:8])
}
