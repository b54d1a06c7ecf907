package report

import (
	"os"
	"path/filepath"
)

// SourceRoot returns the folder that a code host resolves paths against: the
// git checkout that holds the working directory, or else that directory.
func SourceRoot() string {
	start := realPath(".")
	for dir := start; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return start
		}
	}
}

// pathFrom names a file from root, with slashes. One outside root is absolute.
func pathFrom(root, file string) (path string, inside bool) {
	file = filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file))
	if relative, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative), true
	}
	return filepath.ToSlash(file), false
}

// realPath goes as far as it can, since a missing file is reported too.
func realPath(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}
