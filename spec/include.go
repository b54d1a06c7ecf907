package spec

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/spec/internal/schema"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

const maxIncluded = 1000

// An Included is another file whose resources are part of the project.
type Included struct {
	// File is its path from the project's folder, or an absolute one.
	File string `json:"file"`
	// Borrowed is true if it was found by Options.Siblings.
	Borrowed bool `json:"borrowed,omitempty"`
	// Environment holds its top-level env, env_file and path.
	Environment Environment `json:"environment,omitzero"`
}

// A part is one file that the schema has passed over. The first of a project's has no File.
type part struct {
	Included
	root *yamltree.Node
}

// An includer reads a file and all that it includes.
type includer struct {
	*yamltree.Report
	main      string
	options   Options
	kinds     kindTable
	validator *schema.Validator
	// read takes a path from the main file's folder.
	read func(path string) ([]byte, error)

	parts []*part
	// sources lists every other file that was read.
	sources []string
	// trail holds the files that lead to the one being read, and seen all so far, by absolute path.
	trail []string
	seen  map[string]bool
	// incomplete is true if a file could not be taken in, whose names then are not missed.
	incomplete bool
}

func (in *includer) identity(file string) string {
	return realPath(besideFile(in.main, file))
}

// add takes in a file's tree, and then the files that it names.
func (in *includer) add(p *part) {
	presets := &presetExpander{Report: in.Report, beside: besideFile(in.main, p.File), trees: map[string]*yamltree.Node{}}
	own := p.File
	if own == "" {
		presets.beside, own = in.main, filepath.Base(in.main)
	}
	presets.read = func(name string) ([]byte, error) { return in.read(pathFromFile(p.File, name)) }
	p.root = in.validator.Apply(presets.expand(p.root), in.Report)
	for _, name := range presets.files {
		in.sources = append(in.sources, pathFromFile(p.File, name))
	}
	in.parts = append(in.parts, p)
	if includes := p.root.Get("include").Elements(); len(includes) > 0 {
		in.seen[in.identity(own)], in.trail = true, append(in.trail, own)
		for _, item := range includes {
			in.incomplete = !in.include(p, item) || in.incomplete
		}
		in.trail = in.trail[:len(in.trail)-1]
	}
}

// pathFromFile returns where a path leads that a file names, as seen from where that file's own path starts.
func pathFromFile(file, name string) string {
	if filepath.IsAbs(name) || file == "" {
		return name
	}
	return path.Join(path.Dir(file), name)
}

func (in *includer) include(from *part, item *yamltree.Node) (ok bool) {
	if !item.Is(yamltree.Scalar) {
		return false
	} else if strings.Contains(item.Text, referenceOpen) || strings.HasPrefix(item.Text, "~") {
		in.Errorf(item.Position, "an include is a plain path from this file, with no reference or ~")
		return false
	}
	p := &part{Included: Included{File: path.Clean(pathFromFile(from.File, item.Text))}}
	if in.options.Siblings != nil && in.parts[0].root.Get("worktrees") != nil {
		sibling := in.options.Siblings.Sibling(p.File)
		p.File, p.Borrowed = sibling, sibling != p.File
	}
	text, err := in.find(p)
	if pathError, isPath := errors.AsType[*fs.PathError](err); isPath {
		err = pathError.Err
	}
	identity := in.identity(p.File)
	switch start := slices.IndexFunc(in.trail, func(file string) bool { return in.identity(file) == identity }); {
	case err != nil:
		in.Errorf(item.Position, "cannot include %s: %v", p.File, err)
	case start >= 0:
		in.Errorf(item.Position, "the includes form a cycle: %s -> %s; remove one of them", strings.Join(in.trail[start:], " -> "), in.trail[start])
	case in.seen[identity]:
		return true
	case len(in.parts) > maxIncluded:
		in.Errorf(item.Position, "more than 1,000 files are included, which is the limit")
	default:
		in.seen[identity], in.sources = true, append(in.sources, p.File)
		if p.root = in.withOverride(p.File, text); p.root != nil && isWorthValidating(p.root, in.kinds, in.Report) {
			in.add(p)
			return true
		}
	}
	return false
}

// find reads a file or, given a folder, the project's file in it.
func (in *includer) find(p *part) ([]byte, error) {
	if extension := path.Ext(p.File); extension == ".yaml" || extension == ".yml" {
		return in.read(p.File)
	}
	folder := p.File
	if text, err := in.read(path.Join(folder, alternateFileName)); err == nil {
		p.File = path.Join(folder, alternateFileName)
		return text, nil
	}
	p.File = path.Join(folder, defaultFileName)
	return in.read(p.File)
}

func (in *includer) withOverride(file string, text []byte) *yamltree.Node {
	name := besideFile(in.main, file)
	root := yamltree.Parse(name, text, in.Report)
	if !in.options.Override {
		return root
	}
	override := OverrideFile(name)
	in.sources = append(in.sources, pathFromFile(file, filepath.Base(override)))
	if exists(override) {
		return mergeOverride(root, readTree(override, in.Report))
	}
	return root
}

// merged returns the main file's tree, with the resources and applications of every other.
func (in *includer) merged() *yamltree.Node {
	if len(in.parts) == 1 {
		return in.parts[0].root
	}
	whole := *in.parts[0].root
	whole.Entries = slices.Clone(whole.Entries)
	for _, p := range in.parts[1:] {
		for _, section := range p.root.Pairs() {
			if in.kinds.under(section.Key) == nil && section.Key != "applications" {
				continue
			}
			i := slices.IndexFunc(whole.Entries, func(entry yamltree.Entry) bool { return entry.Key == section.Key })
			if i < 0 {
				i, whole.Entries = len(whole.Entries), append(whole.Entries, yamltree.Entry{Key: section.Key, KeyAt: section.KeyAt, Value: &yamltree.Node{Kind: yamltree.Map, Position: section.KeyAt}})
			} else if whole.Entries[i].Value == in.parts[0].root.Get(section.Key) {
				own := *whole.Entries[i].Value
				own.Entries, whole.Entries[i].Value = slices.Clone(own.Entries), &own
			}
			whole.Entries[i].Value.Entries = append(whole.Entries[i].Value.Entries, section.Value.Pairs()...)
			in.incomplete = in.incomplete || section.Value.Is(yamltree.Invalid)
		}
	}
	return &whole
}

// TopEnvironment returns the top-level environment of the file that a Resource.Source names.
func (p *Project) TopEnvironment(source string) Environment {
	for _, included := range p.Included {
		if included.File == source {
			return included.Environment
		}
	}
	return p.Environment
}
