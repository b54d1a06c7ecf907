package resolve

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/spec"
)

// An Environment is the variables of one process.
type Environment struct {
	// All is what the process gets.
	All map[string]string
	// Declared holds the variables that the project names, with the values that the process gets.
	// Only these count as a change, so that `up` from another shell restarts nothing.
	Declared map[string]Value
	// Overridden holds an env file's value, for each variable that the caller gives another.
	Overridden map[string]string
	// Hints are those of the env files.
	Hints []string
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

// Variables undoes List.
func Variables(list []string) map[string]string {
	variables := make(map[string]string, len(list))
	for _, entry := range list {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	return variables
}

// Environment builds an environment. Later wins: env files, the caller, env, ports.
func (s *Scope) Environment(declared spec.Environment, ports map[string]int) (Environment, error) {
	fromFiles, err := s.readFiles(declared.Files)
	if err != nil {
		return Environment{}, err
	}
	e := Environment{All: map[string]string{}, Declared: map[string]Value{}, Overridden: map[string]string{}, Hints: fromFiles.Hints}
	if s.Caller != nil {
		e.All = maps.Clone(s.Caller)
	}
	// The caller's PORT is meant for the caller.
	delete(e.All, "PORT")
	for name, inFile := range fromFiles.Variables {
		if text, isGiven := e.All[name]; !isGiven {
			e.All[name] = inFile
		} else if text != inFile {
			e.Overridden[name] = inFile
		}
		e.Declared[name] = Value{Text: e.All[name], Private: true}
	}
	var failed failures.List
	for _, variable := range declared.Variables {
		delete(fromFiles.lenders, variable.Name)
		if variable.Unset {
			delete(e.All, variable.Name)
			delete(e.Declared, variable.Name)
			delete(e.Overridden, variable.Name)
			e.Unset = append(e.Unset, variable.Name)
			continue
		}
		value, err := s.Expand(variable.Value)
		failed.Add(err)
		if variable.Borrowed {
			failed.Add(s.checkOwn(variable.Name, value.Text, "override file"))
		} else {
			failed.Add(s.checkOwn(variable.Name, value.Text, ""))
		}
		e.Set(variable.Name, value)
	}
	for name, port := range ports {
		delete(fromFiles.lenders, PortVariable(name))
		e.Set(PortVariable(name), Value{Text: strconv.Itoa(port)})
	}
	for _, name := range slices.Sorted(maps.Keys(fromFiles.lenders)) {
		failed.Add(s.checkOwn(name, e.All[name], fromFiles.lenders[name]))
	}
	failed.Add(s.extendPath(&e, declared.Path))
	if err := failed.Err(); err != nil {
		return Environment{}, err
	}
	for name := range e.Declared {
		e.Masks = append(e.Masks, redact.Masks(name, e.All[name])...)
	}
	for _, name := range s.callersSecrets() {
		if text, isKept := e.All[name]; isKept {
			e.Masks = append(e.Masks, redact.Masks(name, text)...)
		}
	}
	slices.Sort(e.Masks)
	e.Masks = slices.Compact(e.Masks)
	return e, nil
}

// callersSecrets names the caller's variables that have something to hide. They are the same for every resource.
func (s *Scope) callersSecrets() []string {
	if s.secrets == nil {
		s.secrets = []string{}
		for name, text := range s.Caller {
			if len(redact.Masks(name, text)) > 0 {
				s.secrets = append(s.secrets, name)
			}
		}
	}
	return s.secrets
}

// EnvironmentFor is Environment, narrowed by what its resource or step needs.
func (s *Scope) EnvironmentFor(needs []string, declared spec.Environment, ports map[string]int) (Environment, error) {
	e, err := s.Environment(declared, ports)
	if err == nil {
		s.Confine(s, needs, declared, &e)
		e.unbufferPython()
	}
	return e, err
}

// Set declares a variable.
func (e *Environment) Set(name string, value Value) {
	e.All[name], e.Declared[name] = value.Text, value
	e.Masks = append(e.Masks, value.Masks...)
	delete(e.Overridden, name)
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
