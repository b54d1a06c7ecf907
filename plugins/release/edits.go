package release

import (
	"bytes"
	"context"
	"os"
	"slices"
	"time"
)

// An edit is what one step did to one file. Nil stands for no file.
type edit struct {
	// Path is relative to the repository's root.
	Path   string `json:"path"`
	Before []byte `json:"before"`
	After  []byte `json:"after"`
	// Uses names the built-in that made it, and Steps holds the keys of the `run` steps that may have.
	Uses  string   `json:"uses,omitempty"`
	Steps []string `json:"steps,omitempty"`
}

// write records an edit first, so that no kill leaves one that the journal lacks.
func (r *Release) write(ctx context.Context, e edit) error {
	r.journal.Edits = append(r.journal.Edits, e)
	if err := r.save(); err != nil {
		return err
	}
	return r.replace(ctx, e.Path, e.After)
}

func (r *Release) editedFiles() (paths []string) {
	for _, e := range r.journal.Edits {
		paths = append(paths, e.Path)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// foreignChanges lists the tracked files that differ from HEAD and that no step changed.
func (r *Release) foreignChanges(ctx context.Context) ([]string, error) {
	paths, err := r.changedFiles(ctx, false)
	edited := r.editedFiles()
	return slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(edited, path) }), err
}

func (r *Release) modified(path string) time.Time {
	if info, err := os.Lstat(r.absolute(path)); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// watchEdits returns a function that notes which tracked files have been written since.
func (r *Release) watchEdits(ctx context.Context, steps []string) (note func() error, err error) {
	ctx = context.WithoutCancel(ctx)
	dirty, err := r.changedFiles(ctx, false)
	texts, times := map[string][]byte{}, map[string]time.Time{}
	for _, path := range dirty {
		texts[path], times[path] = r.read(path), r.modified(path)
	}
	return func() error {
		paths, err := r.changedFiles(ctx, false)
		for _, path := range paths {
			before, wasDirty := texts[path]
			after := r.read(path)
			rewritten := wasDirty && bytes.Equal(before, after)
			if rewritten && (times[path].Equal(r.modified(path)) || slices.Contains(r.editedFiles(), path)) {
				continue
			}
			// A step that writes a file again as it was is also the one that wrote it before a kill.
			if !wasDirty || rewritten {
				before = r.readCommitted(ctx, path)
			}
			r.journal.Edits = append(r.journal.Edits, edit{Path: path, Before: before, After: after, Steps: steps})
		}
		return err
	}, err
}
