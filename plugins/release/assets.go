package release

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// findAssets returns the files that an option's globs match, relative to the step's folder.
// A release keeps its files in one list, so each must have a name of its own.
func findAssets(s setting, option string) (assets []string, err error) {
	byName := map[string]string{}
	for _, glob := range s.list(option) {
		base, pattern := doublestar.SplitPattern(filepath.Clean(glob))
		base = s.path(base)
		matches, err := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithFilesOnly())
		if err != nil || len(matches) == 0 {
			return nil, fmt.Errorf("no file matches the asset %q", glob)
		}
		for _, match := range matches {
			// With ./ in front, no name is taken for a flag.
			path, name := "./"+relativeTo(s.Dir, filepath.Join(base, match)), filepath.Base(match)
			switch other := byName[name]; {
			case strings.Contains(path, "#"):
				return nil, fmt.Errorf("gh would take the # in %s for the start of a label; rename the file", path)
			case other == "":
				byName[name], assets = path, append(assets, path)
			case other != path:
				return nil, fmt.Errorf("the assets %s and %s have the same name", other, path)
			}
		}
	}
	return assets, nil
}
