package spec

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/spec/internal/policy"
	"github.com/paddock-run/paddock/spec/internal/schema"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// formatVersion is the newest `version` that this release reads.
const formatVersion = 1

// policyFile is the name of a team's own rules, which lie beside the file.
const policyFile = "paddock.cue"

// Options adjust Load.
type Options struct {
	// Override merges the file that OverrideFile names, if it exists.
	Override bool
	// OverrideFrom, if set, is another checkout's override file, which is merged in its place.
	OverrideFrom string
	// Siblings, if set, is asked about each included path of a file that has `worktrees`.
	Siblings Siblings
	// Unsaved, if set, is asked for the text of each included file before the disk is.
	Unsaved Unsaved
	// Policy also holds the file against the paddock.cue beside it, if there is one.
	Policy bool
	// StopGrace, when it is not zero, replaces the default of stop.grace.
	StopGrace time.Duration
	// Hints also gives the diagnostics that are mere advice.
	Hints bool
}

// Unsaved holds the texts of files as an editor has them.
type Unsaved interface {
	// Text returns that of the file at a path, if it has one.
	Text(path string) (text []byte, found bool)
}

// Siblings finds what lies beside a repository, for a worktree that lies elsewhere.
type Siblings interface {
	// Sibling returns the path to read in the place of one from the project's folder.
	Sibling(path string) string
}

// Load reads and validates a file. The project is nil when there are errors;
// otherwise the diagnostics are warnings.
func Load(file string, o Options) (*Project, Diagnostics) {
	report := &yamltree.Report{}
	return loadTree(file, func() *yamltree.Node { return readTree(file, report) }, o, report)
}

// LoadText is Load as if the file held text, which tries an edit before it is saved.
func LoadText(file string, text []byte, o Options) (*Project, Diagnostics) {
	report := &yamltree.Report{}
	return loadTree(file, func() *yamltree.Node { return yamltree.Parse(file, text, report) }, o, report)
}

func loadTree(file string, parse func() *yamltree.Node, o Options, report *yamltree.Report) (*Project, Diagnostics) {
	parseWithOverride := func() *yamltree.Node {
		root := parse()
		if override := cmp.Or(o.OverrideFrom, OverrideFile(file)); o.Override && exists(override) {
			return mergeOverride(root, readTree(override, report))
		}
		return root
	}
	return compile(file, parseWithOverride, o, report, func(path string) ([]byte, error) {
		if o.Unsaved != nil {
			if text, found := o.Unsaved.Text(besideFile(file, path)); found {
				return text, nil
			}
		}
		return readBounded(besideFile(file, path))
	})
}

// besideFile returns where a path leads that a file names.
func besideFile(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

// Parse is Load for text alone: it reads no file and no environment. The name
// is only for the diagnostics.
func Parse(name string, text []byte) (*Project, Diagnostics) {
	return ParseWith(name, text, func(string) ([]byte, error) { return nil, errors.New("only the text of one file is at hand") })
}

// ParseWith is Parse for a file that may name others. read gets their paths as it has them.
func ParseWith(name string, text []byte, read func(path string) ([]byte, error)) (*Project, Diagnostics) {
	report := &yamltree.Report{}
	return compile(name, func() *yamltree.Node { return yamltree.Parse(name, text, report) }, Options{}, report, read)
}

func readTree(file string, report *yamltree.Report) *yamltree.Node {
	if text, ok := readText(file, report); ok {
		return yamltree.Parse(file, text, report)
	}
	return nil
}

// readPolicy returns nil when the policy beside a file is absent or broken.
func readPolicy(beside string, kinds kindTable, report *yamltree.Report) *policy.Policy {
	if file := filepath.Join(filepath.Dir(beside), policyFile); exists(file) {
		if text, ok := readText(file, report); ok {
			return policy.Compile(kinds.schema(), file, text, report)
		}
	}
	return nil
}

func readText(file string, report *yamltree.Report) ([]byte, bool) {
	text, err := readBounded(file)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // The diagnostic names the file already.
	}
	if err != nil {
		report.Errorf(yamltree.StartOf(file), "cannot read the file: %v", err)
	}
	return text, err == nil
}

func compile(name string, parse func() *yamltree.Node, o Options, report *yamltree.Report, read func(path string) ([]byte, error)) (*Project, Diagnostics) {
	var project *Project
	kinds := knownKinds()
	// The schema is compiled while the file is parsed.
	validator := make(chan *schema.Validator, 1)
	go func() { validator <- schema.NewValidator(kinds.schema()) }()
	if root := parse(); root != nil && isWorthValidating(root, kinds, report) {
		in := &includer{Report: report, main: name, options: o, kinds: kinds, validator: <-validator, read: read, seen: map[string]bool{}}
		in.add(&part{root: root})
		tree := in.merged()
		wellFormed := !report.Failed()
		project = build(tree, in)
		if o.Policy {
			// A misspelt key would break rules too, and be reported twice.
			if rules := readPolicy(name, kinds, report); rules != nil && wellFormed {
				rules.Enforce(tree)
			}
		}
	}
	if report.Failed() {
		project = nil
	}
	return project, diagnosticsOf(report, name, o.Hints)
}

// isWorthValidating reports the mistakes that would make all others noise.
func isWorthValidating(root *yamltree.Node, kinds kindTable, report *yamltree.Report) bool {
	declared := declarations(root, kinds)
	switch version := root.Get("version"); {
	case root.Kind == yamltree.Null:
		report.Errorf(root.Position, "the file is empty; a small one is: processes: {web: {command: npm run dev}}")
	case version.Int() > formatVersion:
		report.Errorf(version.Position, "the file is in format version %d and this paddock reads only %d; upgrade paddock", version.Int(), formatVersion)
	case len(declared) > maxResources:
		report.Errorf(declared[maxResources].KeyAt, "the file has %d resources, and the limit is 5,000", len(declared))
	default:
		return true
	}
	return false
}

// diagnosticsOf sorts problems by position, those of the main file first.
func diagnosticsOf(report *yamltree.Report, mainFile string, withHints bool) Diagnostics {
	var diagnostics Diagnostics
	for _, problem := range report.Problems {
		d := Diagnostic{
			File: problem.File.Name, Line: problem.Line, Column: problem.Column, Width: problem.Width,
			Severity: SeverityError, Message: problem.Message,
		}
		switch {
		case problem.Hint && !withHints:
			continue
		case problem.Hint:
			d.Severity = SeverityHint
		case problem.Warning:
			d.Severity = SeverityWarning
		}
		if !holdsPassword(problem.Source()) {
			d.Source = problem.Source()
		}
		diagnostics = append(diagnostics, d)
	}
	fileOrder := func(d Diagnostic) string { return strings.TrimPrefix(d.File, mainFile) }
	slices.SortStableFunc(diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(fileOrder(a), fileOrder(b)), a.Line-b.Line, a.Column-b.Column)
	})
	return diagnostics
}
