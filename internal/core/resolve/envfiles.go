package resolve

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/paddock-run/paddock/spec"
)

type envFile struct {
	spec.EnvFileContents
	// lender is the file's name, if it is the main checkout's.
	lender string
	err    error
}

// mergedFiles is what several env files come to.
type mergedFiles struct {
	spec.EnvFileContents
	// lenders holds the lender of each variable that has one.
	lenders map[string]string
}

// EnvFiles returns the paths of the env files, whether or not they exist.
func (s *Scope) EnvFiles(declared spec.Environment) []string {
	var paths []string
	for _, file := range declared.Files {
		if path, err := s.Path(file.Repo, file.Path.Path); err == nil {
			paths = append(paths, path)
		}
		if path, borrowed, _ := s.locate(file); borrowed {
			paths = append(paths, path)
		}
	}
	return paths
}

// Measure returns how much an environment declares, at far less than the cost of building it.
func (s *Scope) Measure(declared spec.Environment) (variables, bytes int) {
	// A file that cannot be read blocks its resource later.
	files, _ := s.eachFile(declared.Files)
	for _, file := range files {
		variables += len(file.Variables)
		for name, text := range file.Variables {
			bytes += len(name) + len(text)
		}
	}
	for _, variable := range declared.Variables {
		bytes += len(variable.Name) + len(variable.Value)
	}
	return variables + len(declared.Variables), bytes
}

// readFiles merges env files. Later ones win.
func (s *Scope) readFiles(files []spec.EnvFile) (mergedFiles, error) {
	each, err := s.eachFile(files)
	merged := mergedFiles{spec.EnvFileContents{Variables: map[string]string{}}, map[string]string{}}
	for _, file := range each {
		if s.Worktree != nil {
			for name := range file.Variables {
				merged.lenders[name] = file.lender
			}
		}
		maps.Copy(merged.Variables, file.Variables)
		merged.Hints = append(merged.Hints, file.Hints...)
	}
	return merged, err
}

// eachFile returns the variables of each file. The maps are shared, and must not be changed.
func (s *Scope) eachFile(files []spec.EnvFile) (each []envFile, err error) {
	lookUp := func(name string) (string, bool) {
		if text, ok := s.Caller[name]; ok {
			return text, true
		}
		for _, file := range slices.Backward(each) {
			if text, ok := file.Variables[name]; ok {
				return text, true
			}
		}
		return "", false
	}
	key := ""
	for _, file := range files {
		path, borrowed, err := s.locate(file)
		if err != nil {
			return nil, err
		}
		// A file can refer to those before it, so they are part of what was read.
		key += path + "\x00" + file.Format + "\x00"
		read, ok := s.files[key]
		if !ok {
			read.EnvFileContents, read.err = s.Pipes.read(path, file.Format, lookUp)
			if borrowed {
				read.lender = filepath.Base(path)
			}
			if s.files == nil {
				s.files = map[string]envFile{}
			}
			s.files[key] = read
		}
		switch missing := errors.Is(read.err, fs.ErrNotExist); {
		case missing && file.Required:
			return nil, fmt.Errorf("the env file %s does not exist; %s, or write {path: %s, required: false}", path, howToCreate(path), file.Path.Path)
		case !missing && read.err != nil:
			return nil, read.err
		}
		each = append(each, read)
	}
	return each, nil
}
