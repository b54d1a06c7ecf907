package release

import "context"

func (r *Release) planPush(ctx context.Context, s setting) ([]action, error) {
	// Atomic, so that origin never has the tag without the commit, or the reverse.
	push := []string{"git", "push", "--atomic", "--no-follow-tags", "origin", "refs/heads/" + r.journal.Branch}
	tag := r.repo.Ask(ctx, "rev-parse", "--quiet", "--verify", r.tagRef())
	if tag == "" && (!s.ahead || r.using(usesTag) == nil) {
		return []action{command(push...)}, nil
	}
	// After a push that arrived, origin may have moved on, and a second one would be rejected.
	if tag != "" {
		if theirs, _ := r.onOrigin(ctx, r.tagRef()); theirs == tag && r.isOnOriginBranch(ctx, r.tagRef()) != no {
			return nil, nil
		}
	}
	return []action{command(append(push, r.tagRef())...)}, nil
}

type answer int

const (
	unknown answer = iota
	yes
	no
)

// isOnOriginBranch is unknown when origin's branch is at a commit that has not been fetched.
func (r *Release) isOnOriginBranch(ctx context.Context, commit string) answer {
	tip, err := r.onOrigin(ctx, "refs/heads/"+r.journal.Branch)
	switch {
	case err != nil || tip != "" && r.repo.Commit(ctx, tip) == "":
		return unknown
	case tip != "" && r.repo.Succeeds(ctx, "merge-base", "--is-ancestor", commit, tip):
		return yes
	}
	return no
}
