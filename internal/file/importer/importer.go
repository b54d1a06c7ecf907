// Package importer writes a first paddock.yaml from another tool's file.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/paddock-run/paddock/spec"
)

// A Note is something in the source that was not carried over as it was.
type Note struct {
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

// Convert translates the file at path into one that is to be saved in outputDir.
// With no path it returns a small starter.
func Convert(path, outputDir string) (Result, error) {
	if path == "" {
		d := &draft{base: "."}
		d.addStarter()
		return d.finish()
	}
	text, err := readText(path)
	if err != nil {
		return Result{}, err
	}
	d := &draft{source: path, sourceDir: spec.LocationOf(filepath.Dir(path)).Dir}
	if d.base, err = filepath.Rel(spec.LocationOf(filepath.Join(outputDir, "paddock.yaml")).Dir, d.sourceDir); err != nil {
		return Result{}, fmt.Errorf("%s is on another drive than the file to write; run `paddock init` in its folder: %w", path, err)
	}
	d.base = filepath.ToSlash(d.base)
	if err := readerFor(path, text)(d, text); err != nil {
		return Result{}, err
	}
	return d.finish()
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
	slices.SortStableFunc(d.notes, func(a, b Note) int { return cmp.Compare(a.Line, b.Line) })
	text, err := d.render()
	if err != nil {
		return Result{}, err
	}
	_, diagnostics := spec.Parse("paddock.yaml", text)
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity == spec.SeverityError {
			return Result{}, errors.New(d.source + " does not convert to a valid file: " + diagnostic.Message)
		}
	}
	return Result{Text: text, Notes: d.notes}, nil
}

// In words the note as a compiler would, for the source of this name.
func (n Note) In(source string) string {
	if n.Line == 0 {
		return printable(source + ": " + n.Message)
	}
	return printable(fmt.Sprintf("%s:%d: %s", source, n.Line, n.Message))
}
