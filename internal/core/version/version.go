// Package version says which paddock this is.
package version

import (
	"os"
	"runtime/debug"
	"sync"

	"github.com/paddock-run/paddock/internal/core/api"
)

// release is set by the linker for a release build.
var release string

// UpdateKey is the minisign public key that signs releases. The linker sets it for a release build.
var UpdateKey string

// Build returns the version, and when the binary was made.
var Build = sync.OnceValue(func() api.Build {
	build := api.Build{Version: release}
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		build.Version = info.Main.Version
	}
	if build.Version == "" || build.Version == "(devel)" {
		build.Version = "dev"
	}
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			build.Time = info.ModTime()
		}
	}
	return build
})
