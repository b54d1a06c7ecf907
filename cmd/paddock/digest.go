//go:build unix

package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/client"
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

// appliedFile returns what loading the file would give, if a running supervisor has that already.
func (in *invocation) appliedFile(selection api.Selection) *spec.Project {
	if !in.settings.HasProject(selection.Location.ID()) {
		return nil
	}
	// Past this, loading is the quicker way.
	const worthWaiting = 100 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), worthWaiting)
	defer cancel()
	file, _ := client.Call(ctx, client.Running(in.settings), api.AppliedFile, selection)
	// The digest covers neither the files that it names, nor what a worktree borrows.
	if file == nil || len(file.Sources) > 0 || file.Linked != nil || file.Worktrees != nil && !checkout.Of(selection.Location.Dir).IsMain() {
		return nil
	}
	return file
}
