package release

import (
	"context"
	"slices"
)

// inspect adds to the plan all that is in the release's way, and not only the first.
func (r *Release) inspect(ctx context.Context, plan *Plan) {
	r.inspectTree(ctx, plan)
	if branch := r.repo.Branch(ctx); branch == "" {
		plan.block("HEAD is detached; switch to the branch to release")
	} else if branch != r.journal.Branch {
		plan.block("this release began on %s; switch back to it", r.journal.Branch)
	}
	if r.repo.Commit(ctx, r.tagRef()) != "" && !r.mayHaveTagged(ctx) {
		plan.block("the tag %s already exists", r.tag())
	}
	if highest := r.highestTagged(ctx); isAbove(highest, r.journal.Version) {
		plan.warn("%s is below v%s, which this branch has already; if a file's version is stale, name the next one", r.tag(), highest)
	}
	r.inspectOrigin(ctx, plan)
	r.inspectHistory(ctx, plan)
	if s := r.pending(usesTag); s != nil && !s.setting.Succeeds(ctx, "var", "GIT_COMMITTER_IDENT") {
		plan.block("git does not know who you are; set user.name and user.email with `git config`")
	}
	if s := r.pending(usesGitHub); s != nil {
		if _, err := s.setting.Find("gh"); err != nil && r.options.CatchUp {
			plan.warn("gh, the GitHub CLI, is not on PATH, so %s will fail; install it, and a rerun finishes the release", s.name)
		} else if err != nil {
			plan.block("%s needs gh, the GitHub CLI, which is not on PATH", s.name)
		} else if _, err := s.setting.Output(ctx, "gh", "auth", "status"); err != nil {
			plan.warn("`gh auth status` fails, so %s may too; see `gh auth login`", s.name)
		}
	}
}

func (r *Release) pending(builtin string) *step {
	if s := r.using(builtin); s != nil && !r.isDone(s) {
		return s
	}
	return nil
}

// mayHaveTagged allows for a list that tags in a `run` step.
func (r *Release) mayHaveTagged(ctx context.Context) bool {
	return r.ownsTag(ctx) || r.using(usesTag) == nil && r.journal.hasBegun("")
}

func (r *Release) inspectTree(ctx context.Context, plan *Plan) {
	var paths []string
	var err error
	if plan.Resumed {
		// Untracked files may be what a step has built.
		paths, err = r.foreignChanges(ctx)
	} else {
		paths, err = r.changedFiles(ctx, true)
	}
	switch {
	case err != nil:
		plan.block("%v", err)
	case len(paths) == 0:
	case r.journal.InCommand && r.pending(usesTag) != nil:
		plan.warn("the step that was killed may have changed %s; what it does not write again stops %s", someOf(paths), usesTag)
	default:
		plan.block("the working tree is not clean (%s); commit or stash that", someOf(paths))
	}
}

func (r *Release) inspectOrigin(ctx context.Context, plan *Plan) {
	if !r.repo.Succeeds(ctx, "remote", "get-url", "origin") {
		if slices.ContainsFunc(r.steps(), (*step).isPublic) {
			plan.block("there is no remote named origin; add it with `git remote add origin URL`")
		}
		return
	}
	theirs, err := r.onOrigin(ctx, r.tagRef())
	if err != nil {
		plan.block("cannot reach origin (%v)", err)
		return
	}
	if theirs != "" && (!r.mayHaveTagged(ctx) || theirs != r.repo.Ask(ctx, "rev-parse", "--quiet", "--verify", r.tagRef())) {
		plan.block("the tag %s already exists on origin", r.tag())
	}
	willPush := r.pending(usesPush) != nil || !plan.Resumed && slices.ContainsFunc(r.steps(), (*step).isPublic)
	if !willPush || theirs != "" || r.journal.Branch == "" {
		return
	}
	// A pre-push hook may change things, and gets its turn at the real push.
	if _, err := r.remote.Git(ctx, "push", "--dry-run", "--no-verify", "origin", "HEAD:refs/heads/"+r.journal.Branch); err != nil {
		plan.block("a push to origin would fail; if %s is behind, pull first (%v)", r.journal.Branch, err)
	}
}
