package resolve

import (
	"path/filepath"
	"strings"
)

// Literal keeps text, such as a path, from reading as a reference.
func Literal(text string) string { return strings.ReplaceAll(text, "${{", "$${{") }

// PathFrom returns where a path of the file leads from dir, once its references are expanded.
func PathFrom(dir, path, home string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(home, path[1:])
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
