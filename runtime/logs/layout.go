package logs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

const (
	textSuffix    = ".log"
	indexSuffix   = ".idx"
	colourSuffix  = ".colour"
	rotatedSuffix = ".1"
)

// A resource names one log.
type resource struct{ project, id string }

// filePair is a text file and the index that describes it, with the colour file that they may have.
type filePair struct{ text, index, colour string }

func (r resource) current(root string) filePair {
	stem := filepath.Join(root, r.project, filepath.FromSlash(r.id))
	return filePair{stem + textSuffix, stem + indexSuffix, stem + colourSuffix}
}

func (r resource) rotated(root string) filePair {
	current := r.current(root)
	return filePair{current.text + rotatedSuffix, current.index + rotatedSuffix, current.colour + rotatedSuffix}
}

// check refuses names that would lead out of the project's folder.
func (r resource) check() error {
	if !fs.ValidPath(r.id) || r.id == "." {
		return fmt.Errorf("%q is not a resource id", r.id)
	}
	return checkProject(r.project)
}

func checkProject(project string) error {
	if !fs.ValidPath(project) || strings.Contains(project, "/") || project == "." || project == sequenceFile {
		return fmt.Errorf("%q is not a project id", project)
	}
	return nil
}

// storedIDs lists the resources that have a text file in a project's folder.
func storedIDs(folder string) ([]string, error) {
	var ids []string
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return ignoreMissing(err)
		}
		stem, isText := strings.CutSuffix(strings.TrimSuffix(path, rotatedSuffix), textSuffix)
		if id, inside := strings.CutPrefix(stem, folder+string(filepath.Separator)); inside && isText && !entry.IsDir() {
			if id = filepath.ToSlash(id); fs.ValidPath(id) && id != "." {
				ids = append(ids, id)
			}
		}
		return nil
	})
	slices.Sort(ids)
	return slices.Compact(ids), err
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
