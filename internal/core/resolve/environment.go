package resolve

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/spec"
)

// An Environment is the variables of one process.
type Environment struct {
	// All is what the process gets.
	All map[string]string
	// Declared holds what the project says, whatever the caller has set. Only
	// this counts as a change, so that `up` from another shell restarts nothing.
	Declared map[string]Value
	// Unset lists the variables that the project removes.
	Unset []string
	// Withheld lists those of the caller's that are kept from it. They differ by caller, so they are no change.
	Withheld []string
	// Path holds the folders put in front of PATH.
	Path []string
	// Masks are the values to hide in the process's output.
	Masks []string
}

// List returns the variables as NAME=value, sorted.
func (e Environment) List() []string {
	list := make([]string, 0, len(e.All))
	for name, text := range e.All {
		list = append(list, name+"="+text)
	}
	slices.Sort(list)
	return list
}

// Environment builds an environment. Later wins: env files, the caller, env, ports.
func (s *Scope) Environment(declared spec.Environment, ports map[string]int) (Environment, error) {
	fromFiles, _, err := s.readFiles(declared.Files)
	if err != nil {
		return Environment{}, err
	}
	e := Environment{All: make(map[string]string, len(fromFiles)+len(s.Caller)+len(declared.Variables)+2), Declared: map[string]Value{}}
	for name, text := range fromFiles {
		e.All[name], e.Declared[name] = text, Value{Text: text, Private: true}
	}
	for name, text := range s.Caller {
		// The caller's PORT is meant for the caller.
		if name != "PORT" {
			e.All[name] = text
		}
	}
	for _, variable := range declared.Variables {
		if variable.Unset {
			delete(e.All, variable.Name)
			delete(e.Declared, variable.Name)
			e.Unset = append(e.Unset, variable.Name)
			continue
		}
		value, err := s.Expand(variable.Value)
		if err != nil {
			return Environment{}, err
		}
		e.set(variable.Name, value)
	}
	for name, port := range ports {
		e.set(PortVariable(name), Value{Text: strconv.Itoa(port)})
	}
	if err := s.extendPath(&e, declared.Path); err != nil {
		return Environment{}, err
	}
	for name, text := range e.All {
		e.Masks = append(e.Masks, masksFor(name, text)...)
	}
	slices.Sort(e.Masks)
	e.Masks = slices.Compact(e.Masks)
	return e, nil
}

// EnvironmentOf builds the environment of a process, as what it needs allows.
func (s *Scope) EnvironmentOf(process *spec.Resource, ports map[string]int) (Environment, error) {
	e, err := s.Environment(process.Process.Environment, ports)
	if err == nil {
		s.Confine(s, process.Needs, process.Process.Environment, &e)
	}
	return e, err
}

func (e *Environment) set(name string, value Value) {
	e.All[name], e.Declared[name] = value.Text, value
	e.Masks = append(e.Masks, value.Masks...)
}

func (s *Scope) extendPath(e *Environment, entries []spec.Path) error {
	for _, entry := range entries {
		dir, err := s.Path(entry.Repo, entry.Path)
		if err != nil {
			return err
		}
		if strings.ContainsRune(dir, filepath.ListSeparator) {
			return fmt.Errorf("%s cannot go on PATH, because it holds a colon; rename the folder", dir)
		}
		e.Path = append(e.Path, dir)
	}
	if len(e.Path) > 0 {
		rest, ok := e.All["PATH"]
		if !ok || rest == "" {
			rest = "/usr/local/bin:/usr/bin:/bin"
		}
		e.All["PATH"] = strings.Join(append(slices.Clone(e.Path), rest), string(filepath.ListSeparator))
	}
	return nil
}

// PortVariable returns the variable that carries the port of this name.
func PortVariable(name string) string {
	if name == "" {
		return "PORT"
	}
	return "PORT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

func masksFor(name, text string) []string {
	// A shorter value would hide ordinary words.
	const shortest = 8
	upper := strings.ToUpper(name)
	looksSecret := func(word string) bool { return strings.Contains(upper, word) }
	if len(text) >= shortest && slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSWORD"}, looksSecret) {
		return []string{text}
	}
	return nil
}

type envFile struct {
	variables map[string]string
	err       error
}

// EnvFiles returns the paths of the env files, whether or not they exist.
func (s *Scope) EnvFiles(declared spec.Environment) []string {
	_, paths, _ := s.readFiles(declared.Files)
	return paths
}

func (s *Scope) readFiles(files []spec.EnvFile) (variables map[string]string, paths []string, err error) {
	variables = map[string]string{}
	lookUp := func(name string) (string, bool) {
		if text, ok := s.Caller[name]; ok {
			return text, true
		}
		text, ok := variables[name]
		return text, ok
	}
	for _, file := range files {
		path, err := s.Path(file.Repo, file.Path.Path)
		if err != nil {
			return nil, paths, err
		}
		paths = append(paths, path)
		// A file can refer to those before it, so they are part of what was read.
		key := strings.Join(paths, "\x00")
		read, ok := s.files[key]
		if !ok {
			read.variables, read.err = spec.ReadEnvFile(path, lookUp)
			if s.files == nil {
				s.files = map[string]envFile{}
			}
			s.files[key] = read
		}
		switch missing := errors.Is(read.err, fs.ErrNotExist); {
		case missing && file.Required:
			return nil, paths, fmt.Errorf("the env file %s does not exist; create it, or write {path: %s, required: false}", path, file.Path.Path)
		case !missing && read.err != nil:
			return nil, paths, read.err
		}
		maps.Copy(variables, read.variables)
	}
	return variables, paths, nil
}
