package forms

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/paddock-run/paddock/spec"
)

// A Review is what an edit would do, or did.
type Review struct {
	Diff        []Line       `json:"diff"`
	Diagnostics []Diagnostic `json:"diagnostics"`
	// Notes are consequences that the diff does not show.
	Notes []string `json:"notes"`
	// Problem says why it cannot be saved, and Stale that this is because the file has changed.
	Problem string `json:"problem,omitempty"`
	Stale   bool   `json:"stale"`
	Saved   bool   `json:"saved"`
	// Project is the id of the project.
	Project string `json:"project"`
}

// A Diagnostic is the validator's, with no password in it.
type Diagnostic struct {
	spec.Diagnostic
	// Text is the line that it is about.
	Text string `json:"text"`
}

// Preview tries an edit, and writes nothing.
func Preview(location spec.Location, edit Edit) Review {
	return try(location, edit, func(file, []byte) error { return nil })
}

// saving makes the second of two forms that read the same text find it changed.
var saving sync.Mutex

// Save writes an edit if its result is valid, and the file is as the form read it. It applies nothing.
func Save(location spec.Location, edit Edit) Review {
	saving.Lock()
	defer saving.Unlock()
	review := try(location, edit, func(f file, text []byte) error {
		err := f.replace(text)
		if err != nil && !errors.Is(err, errChanged) {
			return fmt.Errorf("cannot save %s: %w", f.path, err)
		}
		return err
	})
	review.Saved = review.Problem == ""
	return review
}

func try(location spec.Location, edit Edit, write func(file, []byte) error) Review {
	review := Review{Diff: []Line{}, Diagnostics: []Diagnostic{}, Notes: []string{}, Project: location.ID()}
	f, err := readFile(fileOf(location, edit.Target))
	var text []byte
	if err == nil {
		text, err = review.examine(location.File, f, edit)
	}
	if err == nil {
		err = write(f, text)
	}
	if err != nil {
		review.Problem, review.Stale = withoutSecrets(err.Error()), errors.Is(err, errChanged)
	}
	return review
}

// examine fills in the review, and returns the new text if that may be saved.
func (r *Review) examine(main string, f file, edit Edit) ([]byte, error) {
	if f.version != edit.Version {
		return nil, errChanged
	}
	before := newScreen(f.text)
	if err := f.check(main, before, edit.Target); err != nil {
		return nil, err
	}
	text, err := edit.apply(f.text, before)
	if err != nil {
		return nil, err
	}
	after := before.edited(text)
	project, diagnostics := loadWith(main, f, text)
	r.Diff, r.Diagnostics = diffOf(before, after), screened(diagnostics, f.path, after)
	r.Notes = append(r.Notes, consequences(main, f, edit)...)
	if !edit.Remove {
		r.Notes = append(r.Notes, missingPaths(f, text, edit.named())...)
	}
	switch {
	case project == nil || !after.parsed:
		return nil, errors.New("the file would not be valid, so it cannot be saved")
	case len(r.Diff) == 0:
		return nil, errors.New("nothing has changed, so there is nothing to save")
	}
	return text, nil
}

// loadWith validates the project as it would be if one of its files had this text.
func loadWith(main string, f file, text []byte) (*spec.Project, spec.Diagnostics) {
	if f.path == main {
		return spec.LoadText(main, text, spec.Options{Override: true})
	}
	return spec.Load(main, spec.Options{Override: true, Unsaved: unsaved{f.path, text}})
}

type unsaved struct {
	path string
	text []byte
}

func (u unsaved) Text(path string) ([]byte, bool) { return u.text, path == u.path }

// Load is spec.Load with diagnostics that the page may have.
func Load(location spec.Location, options spec.Options) (*spec.Project, []Diagnostic, error) {
	f, err := readFile(location.File)
	if err != nil {
		return nil, []Diagnostic{}, err
	}
	project, diagnostics := spec.LoadText(f.path, f.text, options)
	return project, screened(diagnostics, f.path, newScreen(f.text)), nil
}

func screened(diagnostics spec.Diagnostics, main string, mainScreen *screen) []Diagnostic {
	screens := map[string]*screen{main: mainScreen}
	shown := []Diagnostic{}
	for _, d := range diagnostics {
		if screens[d.File] == nil {
			other, _ := readFile(d.File) // If it cannot be read, the diagnostic says so.
			screens[d.File] = newScreen(other.text)
		}
		s := screens[d.File]
		// Errors quote the value that they are about, or a part of it. Warnings do not.
		if d.Severity == spec.SeverityError && s.hides(d.Line, d.Column, d.Width) {
			d.Message = "there is a mistake here, where a password may be written; `paddock check --spec` explains it"
		}
		d.File, d.Message, d.Source = filepath.Base(d.File), withoutSecrets(d.Message), ""
		shown = append(shown, Diagnostic{d, s.line(d.Line)})
	}
	return shown
}
