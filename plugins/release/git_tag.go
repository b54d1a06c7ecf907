package release

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
)

func (r *Release) planTag(ctx context.Context, s setting) (actions []action, err error) {
	commit, err := r.releaseCommit(ctx)
	if err == nil && commit == "" {
		actions, err = r.planCommit(ctx, s)
	} else if err == nil && commit == r.repo.Commit(ctx, "HEAD") && commit != r.repo.Commit(ctx, r.tagRef()) {
		err = r.checkCommittedVersion(ctx)
	}
	if err != nil {
		return nil, err
	}
	tag := []string{"git", "tag", "--annotate", "--message", r.tag()}
	if tagged := r.repo.Commit(ctx, r.tagRef()); tagged != "" && tagged == commit {
		return nil, nil
	} else if tagged != "" && r.ownsTag(ctx) {
		// The commit was amended or rebased. The tag follows it, unless others can see it.
		if theirs, err := r.onOrigin(ctx, r.tagRef()); err != nil || theirs != "" {
			return nil, err
		}
		tag = append(tag, "--force")
	}
	return append(actions, command(append(tag, r.tag(), cmp.Or(commit, "HEAD"))...)), nil
}

func (r *Release) planCommit(ctx context.Context, s setting) (actions []action, err error) {
	paths := r.editedFiles()
	if s.ahead {
		paths = append(paths, r.filesToEdit(ctx)...)
	} else if foreign, err := r.foreignChanges(ctx); err != nil {
		return nil, err
	} else if len(foreign) > 0 {
		return nil, fmt.Errorf("no step is known to have changed %s; commit or stash that", someOf(foreign))
	}
	var files []string
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if !r.repo.Succeeds(ctx, "check-ignore", "--quiet", "--", path) {
			files = append(files, relativeTo(s.Dir, r.absolute(path)))
		}
	}
	if len(files) > 0 {
		// Unlike `git add`, this takes no patterns, and accepts a file that is gone.
		actions = append(actions, command(append([]string{"git", "update-index", "--add", "--remove", "--"}, files...)...))
	}
	// It is empty when tags alone hold the version, or the user has committed the edits with a fix.
	return append(actions, action{command: []string{"git", "commit", "--quiet", "--allow-empty", "--message", r.subject()}, commits: true}), nil
}

// filesToEdit lists what the built-ins are still going to write.
func (r *Release) filesToEdit(ctx context.Context) (paths []string) {
	for _, s := range r.steps() {
		if s.Uses == usesVersion || s.Uses == usesChangelog {
			actions, _ := r.planners()[s.Uses](ctx, s.setting)
			for _, a := range actions {
				paths = append(paths, a.edit.Path)
			}
		}
	}
	return paths
}

func relativeTo(dir, path string) string {
	if dir, err := filepath.EvalSymlinks(dir); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil {
			return relative
		}
	}
	return path
}
