//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/paddock-run/paddock/internal/core/version"
	"github.com/paddock-run/paddock/spec"
)

// digest names all that a load of the project's file depends on, at a fraction of its cost.
func (in *invocation) digest(location spec.Location) string {
	// A file that is longer than this is never applied, so the rest cannot matter.
	const enough = 8 << 20
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, version.Build().Time.UnixNano(), in.settings.StopGrace)
	for _, path := range []string{location.File, spec.OverrideFile(location.File)} {
		size := int64(-1)
		// Opening anything else could block.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			if file, err := os.Open(path); err == nil {
				size, _ = io.CopyN(hash, file, enough)
				_ = file.Close()
			}
		}
		_, _ = fmt.Fprintln(hash, size)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}
