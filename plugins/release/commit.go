package release

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/plugins/pipeline"
)

// A revision is a commit, with what a rebase keeps of it.
type revision struct {
	ID       string `json:"id"`
	Authored string `json:"authored"`
	Subject  string `json:"subject"`
}

// revisions lists what `git log` does for these arguments.
func (r *Release) revisions(ctx context.Context, args ...string) (found []revision, err error) {
	log, err := r.repo.Git(ctx, slices.Concat([]string{"log", "--no-show-signature", "--format=%H %at %s"}, args, []string{"--"})...)
	for line := range strings.SplitSeq(log, "\n") {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
			found = append(found, revision{fields[0], fields[1], fields[2]})
		}
	}
	return found, err
}

// revision is zero if the name stands for no commit.
func (r *Release) revision(ctx context.Context, name string) revision {
	if found, _ := r.revisions(ctx, "-1", name); len(found) > 0 {
		return found[0]
	}
	return revision{}
}

// isOurs knows the release's commit also after a hook has reworded it, and after a rebase or an amend.
func (r *Release) isOurs(commit revision) bool {
	made := r.journal.Commit
	return commit.Subject == r.subject() ||
		made.ID != "" && commit.ID != r.journal.Parent && commit.Authored == made.Authored && strings.Contains(commit.Subject, made.Subject)
}

// releaseCommit is empty if the branch does not have it.
func (r *Release) releaseCommit(ctx context.Context) (string, error) {
	// An adopted release of the very first commit has no base.
	since, err := r.revisions(ctx, strings.TrimPrefix(r.journal.Base+"..HEAD", ".."))
	at := slices.IndexFunc(since, func(commit revision) bool { return commit.ID == r.journal.Commit.ID })
	if at < 0 {
		at = slices.IndexFunc(since, r.isOurs)
	}
	if at < 0 {
		return "", err
	}
	return since[at].ID, nil
}

// parentOf is where the branch was before the release's commit, and any that a hook made with it.
func (r *Release) parentOf(commit string) string {
	if commit == r.journal.Commit.ID {
		return cmp.Or(r.journal.Parent, commit+"^")
	}
	return commit + "^"
}

// ownsTag tells the release's tag from one of that name that somebody else made.
func (r *Release) ownsTag(ctx context.Context) bool {
	return r.journal.hasBegun(usesTag) && r.isOurs(r.revision(ctx, r.tagRef()))
}

// commit runs `git commit`, and records what came of it once the hooks have had their say.
func (r *Release) commit(ctx context.Context, call *pipeline.Call, args []string) error {
	r.journal.Commit, r.journal.Parent = revision{}, r.repo.Commit(ctx, "HEAD")
	r.journal.Reflog = "paddock release " + rand.Text()[:8]
	if err := r.save(); err != nil {
		return err
	}
	marked := *call
	marked.Env = append(slices.Clone(call.Env), "GIT_REFLOG_ACTION="+r.journal.Reflog)
	err := marked.Run(ctx, args...)
	if head := r.revision(context.WithoutCancel(ctx), "HEAD"); head.ID != r.journal.Parent {
		r.journal.Commit = head
	}
	return cmp.Or(err, r.save(), r.checkCommittedVersion(ctx))
}

// checkCommittedVersion keeps the tag off a commit in which a hook has put another version.
func (r *Release) checkCommittedVersion(ctx context.Context) error {
	if s := r.using(usesVersion); s != nil && r.isDone(s) {
		if missing, _ := r.planVersion(ctx, s.setting); len(missing) > 0 {
			return fmt.Errorf("%s no longer has the version %s, perhaps because of a git hook; correct it with `git commit --amend --no-verify`", missing[0].edit.Path, r.journal.Version)
		}
	}
	return nil
}

// recoverCommit finds a commit that was made and that the journal lacks.
func (r *Release) recoverCommit(ctx context.Context) {
	tagStep := r.using(usesTag)
	switch {
	case r.journal.Commit.ID != "":
	case r.journal.Reflog != "":
		// A kill came between the commit and its record.
		marked, _ := r.revisions(ctx, "-1", "--walk-reflogs", "--fixed-strings", "--grep-reflog="+r.journal.Reflog, "HEAD")
		if len(marked) > 0 && marked[0].ID != r.journal.Parent {
			r.journal.Commit = marked[0]
		}
	case tagStep != nil && r.isDone(tagStep):
		// An older paddock recorded no commit.
		r.journal.Commit = r.revision(ctx, r.tagRef())
	}
}
