package spec

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	defaultFileName   = "paddock.yaml"
	alternateFileName = "paddock.yml"
	maxSlugLength     = 32
)

// ErrNotFound is wrapped by the error of Locate when there is no file.
var ErrNotFound = errors.New("no paddock.yaml found")

// A Location says where a project is.
type Location struct {
	// File is the absolute path of the project's file.
	File string `json:"file"`
	// Dir is the real path of the file's folder.
	Dir string `json:"dir"`
	// Path names the project: Dir, plus the file's name when it is
	// neither paddock.yaml nor paddock.yml.
	Path string `json:"path"`
	// Identity, if set, is the id that the project keeps wherever it is moved.
	Identity string `json:"id,omitempty"`
}

// ID returns Identity, or else a short name that is unique to Path, such as shop-1f3a9c2e.
// It is valid as a file name and as a docker compose project name.
func (l Location) ID() string {
	if l.Identity != "" {
		return l.Identity
	}
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(l.Dir)), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	slug := strings.Join(words, "-")
	slug = strings.TrimSuffix(slug[:min(len(slug), maxSlugLength)], "-")
	sum := sha256.Sum256([]byte(l.Path))
	return fmt.Sprintf("%s-%x", cmp.Or(slug, "project"), sum[:4])
}

// Locate finds a project. With no file it walks up from the folder start.
// Otherwise file, relative to start, is the project's file or its folder.
func Locate(start, file string) (Location, error) {
	start = realPath(start)
	if file == "" {
		return locateUpwards(start)
	}
	// On Windows, \shop and C:shop are neither absolute nor below start.
	if !os.IsPathSeparator(file[0]) && filepath.VolumeName(file) == "" {
		file = filepath.Join(start, file)
	}
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Location{}, fmt.Errorf("%w: %s does not exist", ErrNotFound, file)
	case err != nil:
		return Location{}, fmt.Errorf("cannot read the project's file: %w", err)
	case info.IsDir():
		return locateIn(file)
	}
	return locationOfFile(file), nil
}

// LocationOf returns the location of the project whose folder or file is path.
// Neither has to exist any more.
func LocationOf(path string) Location {
	path, _ = filepath.Abs(path) // It fails only without a working directory.
	isFile := filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml"
	if info, err := os.Stat(path); err == nil {
		isFile = !info.IsDir()
	}
	if isFile {
		return locationOfFile(path)
	}
	if location, err := locateIn(path); err == nil {
		return location
	}
	return locationOfFile(filepath.Join(path, defaultFileName))
}

// OverrideFile returns the path of the file that is merged over file, whether
// or not it exists: paddock.override.yaml for paddock.yaml. It is the .yml one
// only when that alone exists.
func OverrideFile(file string) string {
	stem := strings.TrimSuffix(file, filepath.Ext(file)) + ".override"
	if !exists(stem+".yaml") && exists(stem+".yml") {
		return stem + ".yml"
	}
	return stem + ".yaml"
}

func locateUpwards(start string) (Location, error) {
	for dir := start; ; dir = filepath.Dir(dir) {
		location, err := locateIn(dir)
		if !errors.Is(err, ErrNotFound) {
			return location, err
		}
		if dir == filepath.Dir(dir) {
			return Location{}, fmt.Errorf("%w in %s or any folder above it", ErrNotFound, start)
		}
	}
}

func locateIn(dir string) (Location, error) {
	file, alternate := filepath.Join(dir, defaultFileName), filepath.Join(dir, alternateFileName)
	switch hasFile, hasAlternate := exists(file), exists(alternate); {
	case hasFile && hasAlternate:
		return Location{}, fmt.Errorf("%s holds both %s and %s; remove one", dir, defaultFileName, alternateFileName)
	case hasFile:
		return locationOfFile(file), nil
	case hasAlternate:
		return locationOfFile(alternate), nil
	}
	return Location{}, fmt.Errorf("%w in %s", ErrNotFound, dir)
}

// locationOfFile follows links in the folder only: two folders that link to
// one shared file are two projects.
func locationOfFile(file string) Location {
	dir, name := realPath(filepath.Dir(file)), filepath.Base(file)
	location := Location{File: filepath.Join(dir, name), Dir: dir, Path: dir}
	if name != defaultFileName && name != alternateFileName {
		location.Path = location.File
	}
	return location
}

// realPath makes path absolute and follows the links in as much of it as exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return spelledOnDisk(resolved)
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// exists counts a dangling link, so that reading it fails instead of another
// project further up being used.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
