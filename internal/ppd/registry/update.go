package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/internal/ppd/guard"
)

// An Update moves a Git listing to a newer tag, on a branch of the user's fork of the registry.
type Update struct {
	// Plugin and Fork have absolute folders.
	Plugin, Fork tool.Shell
	// Tag defaults to v and the package's version, and ID to the listing of the plugin's origin and folder.
	Tag, ID string
	// Yes pushes the branch and opens the pull request, whose commands are otherwise printed.
	Yes    bool
	Output io.Writer
	Warn   func(...string)
}

// A change is one record, pinned anew.
type change struct {
	record
	remote, commit, tag string
	// base is the registry's main branch, as the fork knows it.
	base   string
	edited []byte
}

func (c change) baseRef() string { return "refs/remotes/" + c.base }
func (c change) title() string   { return "Update " + c.id + " to " + c.tag }

func (c change) branch() string {
	words := strings.FieldsFunc(strings.ReplaceAll(c.id, "/", "-")+"-"+c.tag, func(r rune) bool { return r == '-' })
	return "update-" + strings.Join(words, "-")
}

// Run leaves the fork with the checkout that it had, however it ends.
func (u *Update) Run(ctx context.Context) error {
	if err := u.inspect(ctx); err != nil {
		return err
	}
	c, err := u.plan(ctx)
	if err != nil {
		return err
	}
	if c.Artifact.Commit == c.commit {
		fmt.Fprintf(u.Output, "%s is already pinned to %s (%.7s).\n", c.id, c.tag, c.commit)
		return nil
	}
	if c.edited, err = c.pinned(c.commit, c.tag); err != nil {
		return err
	}
	if listed := c.Artifact.Tag; isOlder(c.tag, listed) {
		u.Warn(fmt.Sprintf("%s is older than %s, which is listed now", c.tag, listed))
	}
	if err := u.prepareBranch(ctx, c); err != nil {
		return err
	}
	return u.publish(ctx, c)
}

func (u *Update) inspect(ctx context.Context) error {
	if u.ID != "" && !isListingID(u.ID) {
		return fmt.Errorf("--id is %q; give the listing's owner/slug, in lower case", u.ID)
	}
	_, err := os.Stat(filepath.Join(u.Fork.Dir, validatorPath))
	if err != nil || u.Fork.Ask(ctx, "rev-parse", "--is-inside-work-tree", "--show-prefix") != "true\n" {
		return fmt.Errorf("%s is not a checkout of %s with its %s; give --registry a clone of your fork", u.Fork.Dir, upstream, validatorPath)
	}
	if changes, err := u.Fork.Git(ctx, "status", "--porcelain"); err != nil || changes != "" {
		return cmp.Or(err, fmt.Errorf("%s has uncommitted changes; commit or stash them", u.Fork.Dir))
	}
	if _, err := u.Fork.Find("gh"); err != nil && u.Yes {
		return errors.New("--yes needs gh, the GitHub CLI, which is not on PATH")
	}
	return nil
}

func (u *Update) plan(ctx context.Context) (c change, err error) {
	if c.remote = originOf(ctx, u.Plugin); c.remote == "" {
		return c, fmt.Errorf("%s is not in a Git repository with an origin, which is what a Git listing pins", u.Plugin.Dir)
	}
	if c.tag = u.Tag; c.tag == "" {
		if c.tag, err = tagOfPackage(u.Plugin.Dir); err != nil {
			return c, err
		}
	}
	if c.commit, err = u.publishedCommit(ctx, c.tag); err != nil {
		return c, err
	}
	source := "upstream"
	if !u.Fork.Succeeds(ctx, "remote", "get-url", source) {
		source = "origin"
		u.Warn("the fork has no remote named upstream, so its own main is the base; add one with `git remote add upstream " + github + upstream + ".git`")
	}
	c.base = source + "/main"
	if _, err := u.Fork.Git(ctx, "fetch", "--quiet", source, "+refs/heads/main:"+c.baseRef()); err != nil {
		return c, fmt.Errorf("cannot fetch the registry's main from %s (%w)", source, err)
	}
	if u.ID == "" {
		c.record, err = u.findRecord(ctx, c.baseRef(), c.remote, folderOf(ctx, u.Plugin))
		return c, err
	}
	if c.record, err = readRecord(ctx, u.Fork, c.baseRef(), u.ID); err != nil {
		return c, err
	} else if c.Artifact.Kind != "git" {
		return c, fmt.Errorf("%s is not a Git listing; the registry follows new versions on npm by itself", c.id)
	} else if listed := normalize(c.Artifact.Remote); listed != c.remote {
		u.Warn(fmt.Sprintf("%s lists %s, and this plugin's origin is %s", c.id, listed, c.remote))
	}
	return c, nil
}

// publishedCommit returns what a tag points at, if origin agrees.
func (u *Update) publishedCommit(ctx context.Context, tag string) (string, error) {
	ref := "refs/tags/" + tag
	commit := u.Plugin.Commit(ctx, ref)
	if commit == "" || !u.Plugin.Succeeds(ctx, "check-ref-format", ref) {
		return "", fmt.Errorf("there is no tag %q; make one with `ppd release`, or name another with --tag", tag)
	}
	listed, err := u.Plugin.Git(ctx, "ls-remote", "--tags", "origin", ref, ref+"^{}")
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot reach the plugin's origin (%w)", err)
	case listed == "":
		return "", fmt.Errorf("the tag %s is not on origin; push it with `%s`", tag, tool.CommandLine([]string{"git", "push", "origin", ref}))
	case !strings.Contains(listed, commit+"\t"+ref):
		return "", fmt.Errorf("the tag %s is at %.7s here, and at another commit on origin; fetch origin's, or release again", tag, commit)
	}
	return commit, nil
}

func (u *Update) publish(ctx context.Context, c change) error {
	head := c.branch()
	if owner := githubOwner(originOf(ctx, u.Fork)); owner != "" {
		head = owner + ":" + head
	} else {
		u.Warn("the fork's origin is not on GitHub, so --head cannot name its owner")
	}
	body := fmt.Sprintf("Pins %s to %s, commit %s. Release: %s/releases/tag/%s", c.id, c.tag, c.commit, c.remote, escapePath(c.tag))
	commands := [][]string{
		{"git", "-C", u.Fork.Dir, "push", "-u", "origin", c.branch()},
		{"gh", "pr", "create", "--repo", upstream, "--head", head, "--base", "main", "--title", c.title(), "--body", body},
	}
	if !guard.Public(u.Yes, nil) {
		fmt.Fprintf(u.Output, "\nNothing is pushed. To open the pull request, add --yes or run:\n  %s\n  %s\n", tool.CommandLine(commands[0]), tool.CommandLine(commands[1]))
		return nil
	}
	for _, command := range commands {
		fmt.Fprintln(u.Output, tool.CommandLine(command))
		output, err := u.Fork.Output(ctx, command...)
		if _, _ = u.Output.Write(output); err != nil {
			return fmt.Errorf("%w; the branch %s is kept, so run the same command to go on", err, c.branch())
		}
	}
	fmt.Fprintf(u.Output, "Verify that the pull request shows in %s, and that a review follows.\n", upstream)
	return nil
}

// isOlder is false if either tag is not a version.
func isOlder(tag, other string) bool {
	version, err := semver.NewVersion(tag)
	otherVersion, otherErr := semver.NewVersion(other)
	return err == nil && otherErr == nil && version.LessThan(otherVersion)
}
