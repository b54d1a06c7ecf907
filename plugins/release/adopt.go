package release

import (
	"context"
	"strings"
)

// adopt takes up a release that has no journal here, such as one begun in another
// clone: HEAD is its tagged commit, and origin or GitHub lacks it.
func (r *Release) adopt(ctx context.Context) bool {
	version, err := r.currentVersion(ctx)
	if err != nil || !isVersion(version) || r.using(usesTag) == nil {
		return false
	}
	earlier := r.journal
	r.journal = r.newJournal(ctx, version)
	r.journal.Version, r.journal.Base, r.journal.Begun = version, r.repo.Commit(ctx, "HEAD^"), []string{usesTag}
	if !r.ownsTag(ctx) || r.repo.Commit(ctx, r.tagRef()) != r.repo.Commit(ctx, "HEAD") || r.isOut(ctx) {
		r.journal = earlier
		return false
	}
	r.journal.Previous = strings.TrimPrefix(r.repo.Ask(ctx, "describe", "--tags", "--abbrev=0", "HEAD^"), "v")
	for _, s := range r.steps() {
		r.journal.Done = append(r.journal.Done, s.key)
		if s.Uses == usesTag {
			break
		}
	}
	return true
}

func (r *Release) isOut(ctx context.Context) bool {
	if theirs, _ := r.onOrigin(ctx, r.tagRef()); theirs == "" {
		return false
	}
	if s := r.using(usesGitHub); s != nil {
		_, err := s.setting.Output(ctx, append([]string{"gh", "release", "view", r.tag()}, r.repoFlag(ctx, s.setting)...)...)
		return err == nil
	}
	return true
}
