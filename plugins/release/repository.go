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

// releaseCommit goes by the subject, which a rebase keeps and a kill cannot lose.
func (r *Release) releaseCommit(ctx context.Context) (string, error) {
	// An adopted release of the very first commit has no base.
	since := strings.TrimPrefix(r.journal.Base+"..HEAD", "..")
	log, err := r.repo.Git(ctx, "log", "--no-show-signature", "--format=%H %s", since, "--")
	for line := range strings.SplitSeq(log, "\n") {
		if commit, subject, _ := strings.Cut(line, " "); subject == r.subject() {
			return commit, nil
		}
	}
	return "", err
}

// ownsTag tells the release's tag from one of that name that somebody else made.
func (r *Release) ownsTag(ctx context.Context) bool {
	return r.journal.hasBegun(usesTag) && r.repo.Ask(ctx, "log", "-1", "--no-show-signature", "--format=%s", r.tagRef(), "--") == r.subject()
}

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
