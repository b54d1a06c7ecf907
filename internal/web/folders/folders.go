// Package folders tells a form what a folder has to offer. A caller names the
// folder and never a file: only package.json and env files are read, and of an
// env file only the names are passed on.
package folders

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/file/importer"
	"github.com/paddock-run/paddock/spec"
)

const (
	maxEntries = 20_000
	maxFolders = 1000
	// maxOffers bounds the scripts, the env files, and the names of each.
	maxOffers = 100
)

// A Request names a folder as the file would.
type Request struct {
	// Base holds the paths that lead to where Path starts, such as the project's folder and a repo.
	Base []string `json:"base"`
	Path string   `json:"path"`
}

// A Folder is what one holds. Its paths are spelled for a Request, or for the file.
type Folder struct {
	Path string `json:"path"`
	// Written is Path from the request's base.
	Written string   `json:"written"`
	Folders []string `json:"folders"`
	// Cut is true when it has more folders than are listed.
	Cut        bool              `json:"cut"`
	HasProject bool              `json:"has_project"`
	Scripts    []importer.Script `json:"scripts"`
	EnvFiles   []EnvFile         `json:"env_files"`
	// Problem says why it cannot be read, and Note why a part of it cannot.
	Problem string `json:"problem,omitempty"`
	Note    string `json:"note,omitempty"`
}

// An EnvFile is offered as an entry of env_file.
type EnvFile struct {
	Written string   `json:"written"`
	Names   []string `json:"names"`
}

// Look reads a folder.
func Look(request Request) Folder {
	folder := Folder{Folders: []string{}, Scripts: []importer.Script{}, EnvFiles: []EnvFile{}}
	if err := folder.read(request); err != nil {
		folder.Problem = err.Error()
	}
	return folder
}

func (f *Folder) read(request Request) error {
	base, err := Resolve(request.Base...)
	if err != nil {
		return err
	}
	dir, err := Resolve(resolve.Literal(base), request.Path)
	if err != nil {
		return err
	}
	f.Path, f.Written = resolve.Literal(dir), Written(base, dir)
	entries, err := list(dir)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot open %s: %w", dir, pathError.Err)
	} else if err != nil {
		return err
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch mode := typeOf(path, entry); {
		case !utf8.ValidString(name): // Neither JSON nor YAML can hold it.
		case mode.IsDir():
			f.Folders = append(f.Folders, resolve.Literal(name))
		case name == "paddock.yaml" || name == "paddock.yml":
			f.HasProject = true
		case mode.IsRegular() && isEnvFile(name) && len(f.EnvFiles) < maxOffers:
			f.EnvFiles = append(f.EnvFiles, EnvFile{Written(base, path), variableNames(path)})
		}
	}
	f.Cut = len(entries) == maxEntries || len(f.Folders) > maxFolders
	f.Folders = f.Folders[:min(len(f.Folders), maxFolders)]
	scripts, err := importer.Scripts(dir)
	if err != nil {
		f.Note = "no scripts are offered: " + err.Error()
	}
	f.Scripts = append(f.Scripts, scripts[:min(len(scripts), maxOffers)]...)
	return nil
}

func list(dir string) ([]fs.DirEntry, error) {
	// Without the flag, opening a FIFO would wait for a writer.
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	entries, err := file.ReadDir(maxEntries)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int {
		return strings.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name()))
	})
	return entries, nil
}

func typeOf(path string, entry fs.DirEntry) fs.FileMode {
	if entry.Type() == fs.ModeSymlink {
		if info, err := os.Stat(path); err == nil {
			return info.Mode().Type()
		}
	}
	return entry.Type()
}

func isEnvFile(name string) bool {
	isSample := slices.Contains([]string{".example", ".sample", ".template", ".dist", ".swp"}, filepath.Ext(name))
	return !isSample && (strings.HasPrefix(name, ".env.") || strings.HasSuffix(name, ".env"))
}

// The last line of an unquoted key parses as a name too, but not as one of these.
var usualName = lazy.Regexp(`^[A-Z_][A-Z0-9_]*$`)

// variableNames gives none for a file that does not parse, which `up` explains.
func variableNames(path string) []string {
	variables, _ := spec.ReadEnvFile(path, nil)
	names := []string{}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if usualName().MatchString(name) && len(names) < maxOffers {
			names = append(names, name)
		}
	}
	return names
}
