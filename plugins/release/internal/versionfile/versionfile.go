// Package versionfile finds the bytes of a manifest that hold its version, so
// that they can be replaced and nothing else.
package versionfile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/paddock-run/paddock/internal/base/jsonspan"
)

// ErrNoVersion marks a file that declares no version.
var ErrNoVersion = errors.New("it holds no version")

const byteOrderMark = "\uFEFF"

type span = jsonspan.Span

// A File is the text of a manifest, and where its version is.
type File struct {
	Text  []byte
	spans []span
}

// Parse reads text in the format that path's name implies. In a format that it
// does not know, the version is the one place that says one of known.
func Parse(path string, text []byte, known ...string) (File, error) {
	// Spaces keep the offsets, and no parser minds them.
	plain := text
	if rest, marked := bytes.CutPrefix(text, []byte(byteOrderMark)); marked {
		plain = append([]byte("   "), rest...)
	}
	var spans []span
	var err error
	switch name := filepath.Base(path); {
	case name == "package-lock.json" || name == "npm-shrinkwrap.json":
		spans, err = jsonspan.Strings(plain, []string{"version"}, []string{"packages", "", "version"})
	case filepath.Ext(name) == ".json":
		spans, err = jsonspan.Strings(plain, []string{"version"})
	case name == "Cargo.toml":
		spans, err = inTOML(plain, "package.version", "workspace.package.version")
	case name == "Cargo.lock":
		spans, err = inCargoLock(plain, ownCrates(filepath.Dir(path)))
	case name == "pyproject.toml":
		spans, err = inTOML(plain, "project.version", "tool.poetry.version")
	default:
		spans, err = inText(plain, known)
	}
	if err == nil && len(spans) == 0 {
		err = ErrNoVersion
	}
	return File{text, spans}, err
}

// Version is the version that the file declares.
func (f File) Version() string { return string(f.Text[f.spans[0].Start:f.spans[0].End]) }

// With returns the file's text with another version.
func (f File) With(version string) []byte {
	text := f.Text
	for _, s := range slices.Backward(f.spans) {
		text = slices.Concat(text[:s.Start], []byte(version), text[s.End:])
	}
	return text
}

// Lockfiles returns the files beside a manifest that repeat its version.
func Lockfiles(manifest string) (paths []string) {
	names := map[string][]string{"package.json": {"package-lock.json", "npm-shrinkwrap.json"}, "Cargo.toml": {"Cargo.lock"}}
	for _, name := range names[filepath.Base(manifest)] {
		path := filepath.Join(filepath.Dir(manifest), name)
		if _, err := os.Stat(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func inText(text []byte, known []string) (spans []span, err error) {
	for _, at := range regexp.MustCompile(`\d+(\.\d+){2,}(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?`).FindAllIndex(text, -1) {
		spans = append(spans, span{Start: at[0], End: at[1]})
	}
	if len(spans) > 1 {
		spans = slices.DeleteFunc(spans, func(s span) bool { return !slices.Contains(known, string(text[s.Start:s.End])) })
		if len(spans) != 1 {
			return nil, errors.New("it holds several versions, and there is no telling which to change; use a `run` step for it")
		}
	}
	return spans, nil
}
