package release

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

func (r *Release) tag() string     { return "v" + r.journal.Version }
func (r *Release) tagRef() string  { return "refs/tags/" + r.tag() }
func (r *Release) subject() string { return "chore: release " + r.journal.Version }

// onOrigin returns what origin has under a ref, or nothing.
func (r *Release) onOrigin(ctx context.Context, ref string) (string, error) {
	listed, err := r.remote.Git(ctx, "ls-remote", "origin", ref)
	object, _, _ := strings.Cut(listed, "\t")
	return object, err
}

// changedFiles lists what differs from HEAD, relative to the repository's root.
func (r *Release) changedFiles(ctx context.Context, untracked bool) (paths []string, err error) {
	mode := "--untracked-files=no"
	if untracked {
		mode = "--untracked-files=normal"
	}
	status, err := r.repo.Git(ctx, "status", "--porcelain", "-z", "--no-renames", mode)
	for entry := range strings.SplitSeq(status, "\x00") {
		if entry != "" {
			paths = append(paths, entry[len("XY "):])
		}
	}
	return paths, err
}

// inRepository names a file as git does, through any symbolic link.
func (r *Release) inRepository(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		// A first changelog does not exist yet.
		path = filepath.Join(dir, filepath.Base(path))
	}
	relative, err := filepath.Rel(r.repo.Dir, path)
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("%s is outside the repository", path)
	}
	return relative, nil
}

func (r *Release) absolute(path string) string { return filepath.Join(r.repo.Dir, path) }

func someOf(paths []string) string {
	const shown = 5
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}
