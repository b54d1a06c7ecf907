package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/paddock-run/paddock/internal/base/tool"
)

// prepareBranch makes or reuses the change's branch, and validates it.
func (u *Update) prepareBranch(ctx context.Context, c change) (err error) {
	// Ctrl-C must neither leave a checkout half done nor keep it from being restored.
	steady := context.WithoutCancel(ctx)
	earlier := []string{"switch", "--quiet", "--detach", u.Fork.Commit(steady, "HEAD")}
	if branch := u.Fork.Branch(steady); branch != "" {
		earlier = []string{"switch", "--quiet", branch}
	}
	if u.Fork.Commit(steady, "refs/heads/"+c.branch()) != "" {
		err = u.reuseBranch(steady, c)
	} else if err = u.commit(steady, c); err != nil {
		// Without its commit, the branch would only stand in the way of a rerun.
		defer u.Fork.Succeeds(steady, "branch", "--delete", "--force", c.branch())
	}
	defer func() { err = errors.Join(err, u.restore(steady, earlier)) }()
	if err != nil {
		return err
	}
	if err := u.validate(ctx, c.base); err != nil {
		return fmt.Errorf("%w; the branch %s is kept, and nothing is pushed", err, c.branch())
	}
	return nil
}

func (u *Update) commit(ctx context.Context, c change) error {
	if _, err := u.Fork.Git(ctx, "switch", "--quiet", "--no-track", "--create", c.branch(), c.baseRef()); err != nil {
		return err
	}
	err := renameio.WriteFile(filepath.Join(u.Fork.Dir, c.path()), c.edited, 0o644)
	if err == nil {
		_, err = u.Fork.Git(ctx, "commit", "--quiet", "--message", c.title(), "--", c.path())
	}
	if err != nil {
		u.Fork.Succeeds(ctx, "restore", "--staged", "--worktree", "--", c.path())
		return fmt.Errorf("cannot commit in %s: %w", u.Fork.Dir, err)
	}
	fmt.Fprintf(u.Output, "The branch %s moves %s from %.7s to %s (%.7s).\n", c.branch(), c.id, c.Artifact.Commit, c.tag, c.commit)
	return nil
}

func (u *Update) reuseBranch(ctx context.Context, c change) error {
	ref := "refs/heads/" + c.branch()
	if existing, _ := readRecord(ctx, u.Fork, ref, c.id); !bytes.Equal(existing.text, c.edited) {
		remove := tool.CommandLine([]string{"git", "-C", u.Fork.Dir, "branch", "-D", c.branch()})
		return fmt.Errorf("the branch %s exists, with another record; delete it with `%s`, and run this again", c.branch(), remove)
	}
	fmt.Fprintf(u.Output, "The branch %s has this update already, and is reused.\n", c.branch())
	if others := u.Fork.Ask(ctx, "diff", "--name-only", c.baseRef()+"..."+ref, "--", ":!"+c.path()); others != "" {
		u.Warn("the branch also changes " + strings.ReplaceAll(others, "\n", ", "))
	}
	_, err := u.Fork.Git(ctx, "switch", "--quiet", c.branch())
	return err
}

func (u *Update) restore(ctx context.Context, earlier []string) error {
	// The fork was clean, but it is not certain that a change is the validator's.
	if u.Fork.Ask(ctx, "status", "--porcelain", "--untracked-files=no") != "" && u.Fork.Succeeds(ctx, "stash", "push", "--quiet") {
		u.Warn("files in the fork changed while the validator ran; `git stash pop` there brings those changes back")
	}
	if _, err := u.Fork.Git(ctx, earlier...); err != nil {
		return fmt.Errorf("cannot put %s back on %s: %w", u.Fork.Dir, earlier[len(earlier)-1], err)
	}
	return nil
}
