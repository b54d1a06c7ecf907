package pipeline

import (
	"path/filepath"
	"time"

	"github.com/paddock-run/paddock/runtime/watch"
	"github.com/paddock-run/paddock/spec"
	"golang.org/x/sys/unix"
)

// stamp sums up when a step's inputs were last written. Unlike their contents, that shows an edit that was taken back.
func (r *Runner) stamp(step spec.Step) string {
	if len(step.Inputs) == 0 {
		return ""
	}
	root := r.Project.Location.Dir
	files, names, _ := watch.SourcesSince(root, step.Inputs, time.Unix(0, 0))
	parts := []any{names}
	for _, name := range files {
		var stat unix.Stat_t
		// No program can set a ctime back, as `cp -p` does an mtime.
		_ = unix.Stat(filepath.Join(root, name), &stat)
		parts = append(parts, stat.Ino, stat.Ctim.Nano())
	}
	return digest(parts)
}
