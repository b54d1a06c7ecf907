// Package importer writes a first paddock.yaml from another tool's file.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/spec"
)

// A Note is something in the source that was not carried over as it was.
type Note struct {
	File string
	// Line is 0 for a note about the whole source.
	Line    int
	Message string
}

// A Result is a valid paddock.yaml, with what its reader should know.
type Result struct {
	Text []byte
	// Notes are in the order of the source, and are also comments in Text.
	Notes []Note
}

// Options say where the result is to be saved, and whether images that have a native kind stay containers.
type Options struct {
	OutputDir      string
	KeepContainers bool
}

// Convert translates a file, or a compose file and then another beside it. With none it returns a small starter.
func Convert(paths []string, options Options) (Result, error) {
	d := &draft{base: ".", outputDir: options.OutputDir, keepContainers: options.KeepContainers}
	for _, path := range paths {
		if err := d.read(path); err != nil {
			return Result{}, err
		}
	}
	if len(paths) == 0 {
		d.addStarter()
	} else if d.stack != nil && len(d.processes) > 0 {
		d.stack.joinProcesses()
	}
	return d.finish()
}

func (d *draft) read(path string) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	d.source, d.sources, d.sourceDir = path, append(d.sources, path), spec.LocationOf(filepath.Dir(path)).Dir
	if d.base, err = filepath.Rel(spec.LocationOf(filepath.Join(d.outputDir, "paddock.yaml")).Dir, d.sourceDir); err != nil {
		return fmt.Errorf("%s is on another drive than the file to write; run `paddock init` in its folder: %w", path, err)
	}
	d.base = filepath.ToSlash(d.base)
	return readerFor(path, text)(d, text)
}

func (d *draft) addStarter() {
	d.processes = append(d.processes, &process{
		name: "hello", comments: []string{"A job, to try `paddock up` on. Replace it with your own processes."},
		Command: command{shell: "echo Hello from paddock"}, Once: true,
	})
	d.footer = `
  # web:
  #   command: npm run dev -- --port $PORT
  #   port: {prefer: 3000}     # sets PORT: 3000 if it is free, else another
  #   ready: {http: /}
  #   stop: {target: tree}     # npm passes the signal on
  #   needs: [db]
  #   env:
  #     DATABASE_URL: ${{ db.url }}

# postgres:
#   db: {}
`
}

// chooseStopTargets leaves it to package managers and pools of workers to stop their children.
func (d *draft) chooseStopTargets() {
	for _, p := range d.processes {
		command := spec.Command{Shell: spec.Template(p.Command.shell)}
		for _, arg := range p.Command.args {
			command.Args = append(command.Args, spec.Template(arg))
		}
		if p.Stop.Target == "" && !p.Once && command.StopsItsChildren() {
			p.Stop.Target = "tree"
		}
	}
}

func (d *draft) finish() (Result, error) {
	d.chooseStopTargets()
	slices.SortStableFunc(d.notes, func(a, b Note) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	text, err := d.render()
	if err != nil {
		return Result{}, err
	}
	_, diagnostics := spec.Parse("paddock.yaml", text)
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity == spec.SeverityError {
			return Result{}, errors.New(strings.Join(d.sources, " with ") + " does not convert to a valid file: " + diagnostic.Message)
		}
	}
	return Result{Text: text, Notes: d.notes}, nil
}

// String words the note as a compiler would.
func (n Note) String() string {
	source := n.File
	if n.Line == 0 {
		return printable(source + ": " + n.Message)
	}
	return printable(fmt.Sprintf("%s:%d: %s", source, n.Line, n.Message))
}
