package release

import (
	"context"
	"strings"
)

// inspectHistory blocks a new release whose version or notes would come from a part of the history only.
func (r *Release) inspectHistory(ctx context.Context, plan *Plan) {
	byTags, writesNotes := r.goesByTags(), r.using(usesChangelog) != nil || r.using(usesGitHub) != nil
	if plan.Resumed || !byTags && !writesNotes {
		return
	}
	shallow := r.repo.Ask(ctx, "rev-parse", "--is-shallow-repository") == "true"
	fetch := "git fetch --tags origin"
	if shallow {
		fetch = "git fetch --unshallow --tags origin"
	}
	if shallow && !r.reachesLastRelease(ctx) {
		plan.block("this clone is shallow, and its history ends before the last release; run `%s`", fetch)
		return
	}
	// Another blocker tells of an origin that does not answer.
	for ref := range strings.FieldsSeq(r.remote.Ask(ctx, "ls-remote", "--tags", "--refs", "origin", "v*")) {
		version, isTag := strings.CutPrefix(ref, "refs/tags/v")
		if !isTag || !isVersion(version) {
			continue
		}
		later := byTags && isAbove(version, r.journal.Previous)
		last := writesNotes && version == r.journal.Previous
		// A shallow clone cannot tell whether a tag that it has is in the branch's history.
		if later && shallow || (later || last) && r.repo.Commit(ctx, ref) == "" {
			plan.block("origin has v%s, which this clone's history lacks; run `%s`", version, fetch)
			return
		}
	}
}

// goesByTags is true unless a file that the release keeps current has the version.
func (r *Release) goesByTags() bool {
	s := r.using(usesVersion)
	if s == nil {
		return true
	}
	found, _ := r.manifests(s.setting, r.journal.Previous)
	return len(found) == 0
}

// reachesLastRelease reports whether all commits since then are here. Where a clone is cut off, a commit has no parents.
func (r *Release) reachesLastRelease(ctx context.Context) bool {
	ends, err := r.repo.Git(ctx, "rev-list", "--max-parents=0", r.sinceLastRelease(ctx, "HEAD"), "--")
	return err == nil && ends == "" && (!r.goesByTags() || r.highestTagged(ctx) != "0.0.0")
}
