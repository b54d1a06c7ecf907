package release

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/plugins/release/internal/versionfile"
)

// An Undoing is what Abort did, or in a dry run would do.
type Undoing struct {
	Tag      string   `json:"tag"`
	Commands []string `json:"commands"`
	Warnings []string `json:"warnings"`
}

// Abort undoes the tag, the commit and the edits of a release that nobody else can see yet.
func (r *Release) Abort(ctx context.Context) (Undoing, error) {
	undoing := Undoing{Tag: r.tag(), Commands: []string{}, Warnings: []string{}}
	if r.journal.Version == "" {
		return undoing, api.Usagef("there is no unfinished release to abort")
	}
	if r.journal.hasEffects() && r.repo.Branch(ctx) != r.journal.Branch {
		return undoing, api.Refusef("the release of %s began on %s; switch back to it", r.tag(), r.journal.Branch)
	}
	// A step that cannot be resolved must not stand in the way of undoing.
	_ = r.resolveBuiltins(ctx)
	commit, err := r.releaseCommit(ctx)
	if err == nil {
		err = r.refuseIfPublic(ctx, commit)
	}
	if err != nil {
		return undoing, err
	}
	if attempted := strings.Join(r.journal.Attempted, ", "); attempted != "" && !r.options.Force {
		return undoing, api.Refusef("%s may be public, since %s was started; finish with `%s %s`, or if nothing was published, use `%[3]s --abort --force`",
			r.tag(), attempted, r.options.Command, r.journal.Version)
	}
	undoing.Warnings = append(undoing.Warnings, r.leftovers(ctx, commit)...)
	actions, err := r.planUncommit(ctx, commit)
	if err != nil {
		return undoing, err
	}
	if r.ownsTag(ctx) {
		actions = append(actions, command("git", "tag", "--delete", r.tag()))
	}
	// Worked out before the commit goes, since that may hold the user's edits to these files too.
	for _, path := range r.editedFiles() {
		if text, ok := r.withoutEdits(ctx, path); ok {
			actions = append(actions, action{edit: edit{Path: path, After: text}, summary: "undo the release's changes to " + path + r.keepCopy(ctx, path)})
		} else {
			actions = append(actions, action{edit: edit{Path: path, After: r.read(path)}, summary: "keep " + path})
			undoing.Warnings = append(undoing.Warnings, path+" is left as it is, since you changed what the release wrote there")
		}
	}
	if foreign, _ := r.foreignChanges(ctx); r.journal.InCommand && len(foreign) > 0 {
		undoing.Warnings = append(undoing.Warnings, "the step that was killed may have changed "+someOf(foreign)+"; that is left as it is")
	}
	for _, a := range actions {
		undoing.Commands = append(undoing.Commands, a.String())
		if r.options.DryRun {
			continue
		}
		if err := r.undo(ctx, a); err != nil {
			return undoing, err
		}
	}
	if r.options.DryRun {
		return undoing, nil
	}
	return undoing, r.forget()
}

func (r *Release) refuseIfPublic(ctx context.Context, commit string) error {
	refuse := func(why string) error {
		return api.Refusef("%s, so it cannot be undone here; finish with `%s %s`, or delete %s to forget it", why, r.options.Command, r.journal.Version, r.journalPath())
	}
	if len(r.journal.Published) > 0 {
		return refuse(fmt.Sprintf("%s is already public (%s)", r.tag(), strings.Join(r.journal.Published, ", ")))
	} else if commit == "" && !r.ownsTag(ctx) {
		return nil
	}
	theirs, err := r.onOrigin(ctx, r.tagRef())
	if err != nil && (r.journal.hasBegun(usesPush) || r.journal.hasBegun(usesGitHub)) {
		return api.Refusef("cannot tell whether the push of %s arrived (%v); try again once origin answers", r.tag(), err)
	}
	if theirs != "" && theirs == r.repo.Ask(ctx, "rev-parse", "--quiet", "--verify", r.tagRef()) {
		return refuse(r.tag() + " is already on origin")
	}
	if commit != "" && (r.repo.Ask(ctx, "branch", "--remotes", "--contains", commit) != "" || r.isOnOriginBranch(ctx, commit) == yes) {
		return refuse("the commit of " + r.tag() + " is already pushed")
	}
	return nil
}

// leftovers words what an abort does not undo.
func (r *Release) leftovers(ctx context.Context, commit string) (warnings []string) {
	for _, name := range r.journal.Attempted {
		warnings = append(warnings, "whatever "+name+" has published stays public")
	}
	if r.repo.Commit(ctx, r.tagRef()) != "" && !r.ownsTag(ctx) {
		warnings = append(warnings, "the tag "+r.tag()+" stays, since git/tag did not make it")
	}
	if commit == "" && r.journal.Commit.ID != "" && r.repo.Commit(ctx, "HEAD") != r.journal.Parent {
		warnings = append(warnings, fmt.Sprintf("the branch no longer has %q; if you reworded that commit, it stays", r.journal.Commit.Subject))
	}
	if commit == "" || commit != r.repo.Commit(ctx, "HEAD") {
		return warnings
	}
	edited := r.editedFiles()
	committed := strings.Split(r.repo.Ask(ctx, "diff", "--name-only", "--no-renames", "-z", r.parentOf(commit), commit, "--"), "\x00")
	if others := slices.DeleteFunc(committed, func(path string) bool { return path == "" || slices.Contains(edited, path) }); len(others) > 0 {
		warnings = append(warnings, "what a hook or an amend changed in "+someOf(others)+" stays, staged")
	}
	return warnings
}

func (r *Release) planUncommit(ctx context.Context, commit string) (actions []action, err error) {
	if commit != "" && commit != r.repo.Commit(ctx, "HEAD") {
		if dirty, err := r.changedFiles(ctx, false); err != nil || len(dirty) > 0 {
			return nil, cmp.Or(err, api.Refusef("the commits after the release's must be rebased, which needs a clean tree; commit or stash %s", someOf(dirty)))
		}
		return []action{command("git", "rebase", "--quiet", "--rebase-merges", "--no-autosquash", "--onto", r.parentOf(commit), commit)}, nil
	}
	if commit != "" {
		actions = append(actions, command("git", "reset", "--quiet", "--soft", r.parentOf(commit)))
	}
	if paths := r.editedFiles(); len(paths) > 0 {
		actions = append(actions, command(append([]string{"git", "--literal-pathspecs", "reset", "--quiet", "--"}, paths...)...))
	}
	return actions, nil
}

func (r *Release) undo(ctx context.Context, a action) error {
	if a.command == nil {
		if sameFile(r.read(a.edit.Path), a.edit.After) {
			return nil
		}
		return r.replace(ctx, a.edit.Path, a.edit.After)
	}
	_, err := r.repo.Output(ctx, a.command...)
	if err != nil && a.command[1] == "rebase" && r.repo.Succeeds(ctx, "rebase", "--abort") {
		return api.Refusef("later commits build on %q, so nothing was undone; drop it with `git rebase -i`, then abort again", r.subject())
	}
	return err
}

// keepCopy is for a file that changed while a `run` step ran, as the user may have been the one to save it.
func (r *Release) keepCopy(ctx context.Context, path string) (note string) {
	if r.options.DryRun || bytes.HasPrefix(r.read(path), []byte(linkPrefix)) || !slices.ContainsFunc(r.journal.Edits, func(e edit) bool { return e.Path == path && e.Uses == "" }) {
		return ""
	}
	if blob := r.repo.Ask(ctx, "hash-object", "-w", "--no-filters", "--", path); blob != "" {
		return "; `git show " + blob[:12] + "` prints it as it was"
	}
	return ""
}

func sameFile(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// withoutEdits returns a file's text less the release's edits, and with everybody else's.
func (r *Release) withoutEdits(ctx context.Context, path string) (text []byte, ok bool) {
	text = r.read(path)
	for _, e := range slices.Backward(r.journal.Edits) {
		switch {
		case e.Path != path || sameFile(text, e.Before):
		case sameFile(text, e.After):
			text = e.Before
		case e.Uses == usesVersion:
			// A merge would trip over a change to the next line.
			old, oldErr := versionfile.Parse(r.absolute(path), e.Before, r.journal.Previous)
			now, err := versionfile.Parse(r.absolute(path), text, r.journal.Version)
			if oldErr != nil || err != nil || now.Version() != r.journal.Version {
				return nil, false
			}
			text = now.With(old.Version())
		default:
			if text, ok = r.merge(ctx, text, e.After, e.Before); !ok {
				return nil, false
			}
		}
	}
	return text, true
}

// merge applies to ours what changed from base to theirs.
func (r *Release) merge(ctx context.Context, ours, base, theirs []byte) ([]byte, bool) {
	dir, err := os.MkdirTemp("", "paddock-abort-")
	if err != nil {
		return nil, false
	}
	defer os.RemoveAll(dir)
	args := []string{"git", "merge-file", "--stdout"}
	for i, text := range [][]byte{ours, base, theirs} {
		if args = append(args, filepath.Join(dir, fmt.Sprint(i))); os.WriteFile(args[len(args)-1], text, 0o600) != nil {
			return nil, false
		}
	}
	merged, err := r.repo.Output(ctx, args...)
	return merged, err == nil
}
