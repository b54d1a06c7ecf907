// Package forms reads and edits one application or resource of a
// paddock.yaml for the dashboard. No password that the file holds leaves it.
package forms

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/file/yamledit"
	"github.com/paddock-run/paddock/spec"
)

const (
	kindApplication = "application"
	kindProcess     = "process"
	kindCluster     = "cluster"
	kindContainer   = "container"
	kindDevDaemon   = "dev_daemon"
)

var (
	sectionOf = map[string]string{
		kindApplication: "applications", kindProcess: "processes", kindCluster: "postgres", kindContainer: "containers", kindDevDaemon: "dev_daemons",
	}
	resourceSections = []string{"processes", "postgres", "containers", "dev_daemons"}
)

// A Target is an entry of a file. With no Name it is one to add.
type Target struct {
	Kind string `json:"kind"`
	// Application is that of a process, if it has one.
	Application string `json:"application"`
	Name        string `json:"name"`
}

func (t Target) id() string { return path.Join(t.Application, t.Name) }

func (t Target) path(keys ...string) []string {
	var above []string
	if t.Application != "" {
		above = []string{"applications", t.Application}
	}
	return slices.Concat(above, []string{sectionOf[t.Kind], t.Name}, keys)
}

func (t Target) parent() Target { return Target{Kind: kindApplication, Name: t.Application} }

// An Entry is what a form starts from.
type Entry struct {
	File string `json:"file"`
	// Base leads to the folder that the entry's repo is relative to, and Repo is the one that it inherits.
	Base    string `json:"base"`
	Repo    string `json:"repo"`
	Version string `json:"version"`
	// Values are as written, so without defaults and without the override file.
	Values []Pair `json:"values"`
	// Needable holds the names that its needs may have.
	Needable []string `json:"needable"`
	// Override is nil unless the override file speaks of the entry.
	Override *Override `json:"override"`
	// Problem says why there is nothing to edit.
	Problem string `json:"problem,omitempty"`
}

// An Override names the keys that the override file sets. With none, it removes the entry.
type Override struct {
	File string   `json:"file"`
	Keys []string `json:"keys"`
}

// Read returns an entry as the file has it now.
func Read(location spec.Location, target Target) Entry {
	path := fileOf(location, target)
	entry := Entry{File: path, Base: resolve.Literal(filepath.Dir(path)), Repo: ".", Values: []Pair{}, Needable: []string{}}
	f, err := readFile(path)
	shown := newScreen(f.text)
	if err == nil {
		err = f.check(location.File, shown, target)
	}
	if err != nil {
		entry.Problem = withoutSecrets(err.Error())
		return entry
	}
	entry.Version, entry.Override = f.version, overrideOf(location.File, target)
	entry.Needable = append(entry.Needable, needable(f.text, target)...)
	if target.Application != "" {
		repo, _, _ := yamledit.Get(f.text, target.parent().path("repo"))
		if text, ok := shown.value("repo", repo).(string); ok {
			entry.Repo = text
		}
	}
	if target.Name != "" {
		for _, key := range mapAt(f.text, target.path()...) {
			if key.Key != "processes" {
				entry.Values = append(entry.Values, Pair{key.Key, shown.value(key.Key, key.Value)})
			}
		}
	}
	return entry
}

// fileOf returns the file that declares a target, or its application: the project's own, or one that it includes.
func fileOf(location spec.Location, target Target) string {
	if target.Application != "" {
		target = target.parent()
	}
	paths := []string{location.File}
	if own, _ := readFile(location.File); target.Name != "" && bytes.Contains(own.text, []byte("include")) {
		if project, _ := spec.Load(location.File, spec.Options{Override: true}); project != nil {
			for _, included := range project.Included {
				paths = append(paths, filepath.Join(location.Dir, included.File))
			}
		}
	}
	for _, path := range paths {
		f, _ := readFile(path)
		if _, found, _ := yamledit.Get(f.text, target.path()); found {
			return path
		}
	}
	return location.File
}

// check makes sure that the file can be read, and has the target.
func (f file) check(main string, shown *screen, target Target) error {
	name := filepath.Base(f.path)
	if sectionOf[target.Kind] == "" || target.Application != "" && target.Kind != kindProcess {
		return fmt.Errorf("there is no form for a %q here", target.Kind)
	} else if !shown.parsed {
		// The parser's own words may quote a password.
		return fmt.Errorf("%s is not valid YAML; mend it in an editor, and `paddock check --spec` says where", name)
	}
	for _, t := range []Target{target.parent(), target} {
		switch _, found, err := yamledit.Get(f.text, t.path()); {
		case err != nil:
			return err
		case found, t.Name == "":
		case overrideOf(main, t) != nil:
			return fmt.Errorf("%s is declared only in %s; change it there, in an editor", t.id(), filepath.Base(spec.OverrideFile(main)))
		default:
			return fmt.Errorf("%s has no %s %s; it may have been renamed or removed", name, t.Kind, t.id())
		}
	}
	return nil
}

// mapAt is empty where there is no map. What is wrong there is for the validator to say.
func mapAt(text []byte, path ...string) yamledit.Map {
	value, _, _ := yamledit.Get(text, path)
	entries, _ := value.(yamledit.Map)
	return entries
}

func overrideOf(main string, target Target) *Override {
	f, err := readFile(spec.OverrideFile(main))
	if err != nil || f.version == "" || target.Name == "" {
		return nil
	}
	value, found, _ := yamledit.Get(f.text, target.path())
	entries, isMap := value.(yamledit.Map)
	if !found || isMap && len(entries) == 0 {
		return nil
	}
	override := &Override{File: filepath.Base(f.path), Keys: []string{}}
	for _, entry := range entries {
		override.Keys = append(override.Keys, entry.Key)
	}
	return override
}

// needable spells a sibling by its bare name, as people do, unless the top level has that name too.
// The top-level one is then left out, since the name cannot stand for it here.
func needable(text []byte, target Target) (names []string) {
	siblings, hiding := mapAt(text, target.parent().path("processes")...), map[string]bool{}
	for _, section := range resourceSections {
		for _, entry := range mapAt(text, section) {
			hiding[entry.Key] = entry.Key != target.Name && slices.ContainsFunc(siblings, func(e yamledit.Entry) bool { return e.Key == entry.Key })
			if entry.Key != target.id() && !hiding[entry.Key] {
				names = append(names, entry.Key)
			}
		}
	}
	for _, application := range mapAt(text, "applications") {
		prefix := application.Key + "/"
		if application.Key == target.Application {
			prefix = ""
		} else {
			names = append(names, application.Key)
		}
		keys, _ := application.Value.(yamledit.Map)
		if i := slices.IndexFunc(keys, func(e yamledit.Entry) bool { return e.Key == "processes" }); i >= 0 {
			processes, _ := keys[i].Value.(yamledit.Map)
			for _, process := range processes {
				if hiding[process.Key] {
					names = append(names, application.Key+"/"+process.Key)
				} else if prefix+process.Key != target.Name {
					names = append(names, prefix+process.Key)
				}
			}
		}
	}
	return names
}
