package forms

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/internal/file/yamledit"
	"github.com/paddock-run/paddock/internal/web/folders"
)

func consequences(main string, f file, edit Edit) (notes []string) {
	target := edit.Target
	if target.Name == "" || !edit.Remove && edit.Name == target.Name {
		return nil
	}
	if override := overrideOf(main, target); override != nil {
		notes = append(notes, fmt.Sprintf("%s still has an entry for %s; change it there too, in an editor", override.File, target.id()))
	}
	dataDir, _, _ := yamledit.Get(f.text, target.path("data_dir"))
	switch {
	case target.Kind != kindCluster:
	case edit.Remove:
		notes = append(notes, "the cluster's data stays on disk")
	case dataDir == nil:
		notes = append(notes, fmt.Sprintf("paddock keeps a cluster's data by name, so %s starts empty, and the data of %s stays on disk", edit.Name, target.Name))
	}
	return notes
}

// missingPaths names the repo and the env files of an entry that are not there. A path with a reference is not judged.
func missingPaths(f file, text []byte, target Target) (notes []string) {
	dir := filepath.Dir(f.path)
	exists := func(what string, value any) (path string, ok bool) {
		written, isText := value.(string)
		if !isText || strings.Contains(written, "${{") {
			return "", false
		}
		path, err := folders.Resolve(dir, written)
		if _, missing := os.Stat(path); err == nil && missing != nil {
			notes = append(notes, fmt.Sprintf("the %s %s is not there, and %s is blocked until it is", what, path, target.id()))
			return "", false
		}
		return path, err == nil
	}
	repo, _, _ := yamledit.Get(text, target.path("repo"))
	if repo == nil && target.Application != "" {
		repo, _, _ = yamledit.Get(text, target.parent().path("repo"))
	}
	if repo != nil {
		found, ok := exists("folder", repo)
		dir = found
		if !ok {
			return notes
		}
	}
	files, _, _ := yamledit.Get(text, target.path("env_file"))
	listed, _ := files.([]any)
	for _, written := range append(listed, files) {
		exists("env file", written)
	}
	return notes
}
