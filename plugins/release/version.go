package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/plugins/release/internal/versionfile"
)

type manifest struct {
	versionfile.File
	path string
}

// manifests reads the files of with.files, or else those that are found, each with its lockfile.
func (r *Release) manifests(s setting, known ...string) (found []manifest, err error) {
	add := func(path string, required bool) (added bool, err error) {
		m := manifest{}
		text, err := os.ReadFile(path)
		if err == nil {
			m.File, err = versionfile.Parse(path, text, known...)
		}
		if info, _ := os.Stat(path); !required && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, versionfile.ErrNoVersion) || info != nil && info.IsDir()) {
			return false, nil
		} else if err != nil {
			return false, fmt.Errorf("cannot use %s: %w", path, err)
		}
		if m.path, err = r.inRepository(path); err == nil && !slices.ContainsFunc(found, func(other manifest) bool { return other.path == m.path }) {
			found, known = append(found, m), append(known, m.Version())
		}
		return err == nil, err
	}
	names := s.list("files")
	listed := len(names) > 0
	if !listed {
		names = []string{"package.json", "Cargo.toml", "pyproject.toml", "VERSION"}
	}
	for _, path := range names {
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.Dir, path)
		}
		added, err := add(path, listed)
		for _, lockfile := range versionfile.Lockfiles(path) {
			if added && err == nil {
				_, err = add(lockfile, false)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// highestTagged is the highest version among the tags that HEAD has.
func (r *Release) highestTagged(ctx context.Context) string {
	highest := "0.0.0"
	for tag := range strings.FieldsSeq(r.repo.Ask(ctx, "tag", "--list", "--merged", "HEAD", "v*")) {
		if isVersion(tag[1:]) && isAbove(tag[1:], highest) {
			highest = tag[1:]
		}
	}
	return highest
}

// currentVersion is that of the first manifest, or else the highest that is tagged.
func (r *Release) currentVersion(ctx context.Context) (string, error) {
	highest := r.highestTagged(ctx)
	if s := r.using(usesVersion); s != nil {
		found, err := r.manifests(s.setting, highest)
		if len(found) > 0 {
			return found[0].Version(), nil
		}
		return highest, err
	}
	// With no step to keep it current, a manifest may lag behind the tags.
	if found, _ := r.manifests(setting{Shell: tool.Shell{Dir: r.runner.Project.Location.Dir}}); len(found) > 0 && isAbove(found[0].Version(), highest) {
		return found[0].Version(), nil
	}
	return highest, nil
}

func (r *Release) planVersion(_ context.Context, s setting) (actions []action, err error) {
	found, err := r.manifests(s, r.journal.Previous, r.journal.Version)
	for _, m := range found {
		if after := m.With(r.journal.Version); !bytes.Equal(after, m.Text) {
			actions = append(actions, action{
				edit:    edit{Path: m.path, Before: m.Text, After: after, Uses: usesVersion},
				summary: fmt.Sprintf("set the version in %s to %s", m.path, r.journal.Version),
			})
		}
	}
	return actions, err
}
