package release

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

func (r *Release) planGitHub(ctx context.Context, s setting) ([]action, error) {
	create := []string{"gh", "release", "create", r.tag(), "--title", r.tag(), "--notes-file", r.notesPath(), "--verify-tag"}
	if isPrerelease(r.tag()) {
		create = append(create, "--prerelease")
	}
	repo := r.repoFlag(ctx, s)
	create = append(create, repo...)
	if s.ahead {
		// The assets may not be built yet.
		return []action{command(append(create, s.list("assets")...)...)}, nil
	}
	assets, err := findAssets(s, "assets")
	if err != nil {
		return nil, err
	}
	if view, err := s.Output(ctx, append([]string{"gh", "release", "view", r.tag(), "--json", "assets,isDraft"}, repo...)...); err == nil {
		return r.planCompletion(view, assets, repo)
	}
	notes, err := r.Notes(ctx)
	if err == nil {
		err = os.WriteFile(r.notesPath(), []byte(notes), 0o600)
	}
	return []action{command(append(create, assets...)...)}, err
}

// planCompletion finishes a release that exists. gh keeps one as a draft until its assets are up.
func (r *Release) planCompletion(view []byte, assets, repo []string) (actions []action, err error) {
	var existing struct {
		IsDraft bool
		Assets  []struct{ Name, State string }
	}
	if err := json.Unmarshal(view, &existing); err != nil {
		return nil, fmt.Errorf("cannot understand `gh release view`: %w", err)
	}
	for _, asset := range existing.Assets {
		assets = slices.DeleteFunc(assets, func(path string) bool { return asset.State == "uploaded" && asset.Name == filepath.Base(path) })
	}
	if len(assets) > 0 {
		actions = append(actions, command(slices.Concat([]string{"gh", "release", "upload", r.tag(), "--clobber"}, repo, assets)...))
	}
	if existing.IsDraft {
		actions = append(actions, command(append([]string{"gh", "release", "edit", r.tag(), "--draft=false"}, repo...)...))
	}
	return actions, nil
}
