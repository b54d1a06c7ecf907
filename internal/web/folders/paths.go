package folders

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// Beyond this many steps up, a relative path is harder to read than a whole one.
const maxStepsUp = 2

// Resolve follows paths as a paddock.yaml writes them, each from the one before,
// and the first from the home folder. A reference counts as its default.
func Resolve(steps ...string) (string, error) {
	path := home()
	for _, step := range steps {
		text, err := spec.Template(step).Expand(func(reference spec.Reference) (string, error) {
			if !reference.HasDefault {
				return "", fmt.Errorf("the folder depends on %s, so it is not known until the project runs", reference)
			}
			return reference.Default, nil
		})
		if err != nil {
			return "", err
		}
		path = resolve.PathFrom(path, text, home())
	}
	return path, nil
}

// Written returns path as a file should have it where base is in force: relative if
// it is near, so that the file serves in another checkout, else from ~, else whole.
func Written(base, path string) string {
	relative, up := relativeTo(base, path)
	sharesOnlyRoot := up > 0 && up == strings.Count(base, "/")
	if up <= maxStepsUp && !sharesOnlyRoot {
		if strings.HasPrefix(relative, "~") {
			relative = "./" + relative
		}
		return resolve.Literal(relative)
	}
	if fromHome, up := relativeTo(home(), path); up == 0 && home() != "/" {
		return resolve.Literal(filepath.Join("~", fromHome))
	}
	return resolve.Literal(path)
}

func relativeTo(base, path string) (relative string, stepsUp int) {
	relative, _ = filepath.Rel(base, path) // Both are absolute.
	for part := range strings.SplitSeq(relative, "/") {
		if part == ".." {
			stepsUp++
		}
	}
	return relative, stepsUp
}

func home() string {
	dir, _ := os.UserHomeDir()
	return filepath.Join("/", dir)
}
