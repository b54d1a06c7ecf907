package importer

import (
	"bytes"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

// A scalar is a value of the written file, in which ${{ opens a reference.
type scalar string

// literal returns the scalar that stands for exactly this text.
func literal(text string) scalar { return scalar(resolve.Literal(text)) }

var (
	plainText = lazy.Regexp(`^[\pL\d$./_(][^\n]*$|^-[\w-]+$`)
	// YAML 1.1 readers, which some editors use, take these for booleans.
	oldBoolean = lazy.Regexp(`^(?i:y|n|yes|no|on|off)$`)
)

// MarshalYAML keeps to the styles that every YAML reader reads alike.
func (s scalar) MarshalYAML() (any, error) {
	text := string(s)
	multiline := strings.Contains(text, "\n")
	switch {
	case multiline && fitsBlock(text):
		return text, nil
	case strings.ContainsFunc(text, isUnprintable), oldBoolean().MatchString(text), yamlnode.LooksTyped(text):
		// Each of Go's escapes means the same in YAML.
		return spelled(strconv.Quote(text)), nil
	case plainText().MatchString(text) && yamlnode.FitsPlain(text, false):
		return spelled(text), nil
	}
	return spelled("'" + strings.ReplaceAll(text, "'", "''") + "'"), nil
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }

// fitsBlock reports whether lines have no white space that a | block would hide.
func fitsBlock(text string) bool {
	return text[0] != ' ' && text[0] != '\n' && !strings.HasSuffix(text, "\n\n") && !strings.Contains(text+"\n", " \n") &&
		!strings.ContainsFunc(strings.ReplaceAll(text, "\n", ""), isUnprintable)
}

// spelled is YAML that the encoder writes as it is.
type spelled string

func (s spelled) MarshalYAML() ([]byte, error) { return []byte(s + "\n"), nil }

func (d *draft) render() ([]byte, error) {
	var w writer
	source := path.Join(d.base, filepath.Base(d.source))
	if d.source == "" {
		w.comment("", "Written by `paddock init`.")
	} else {
		w.comment("", "Written by `paddock init` from "+source+".")
	}
	w.comment("", "`paddock up` runs this file, and `paddock check --spec` validates it.")
	w.comment("", d.remarks...)
	if len(d.notes) > 0 {
		w.comment("", "", "Not carried over, or changed on the way:")
	}
	for _, note := range d.notes {
		w.comment("", "  "+note.In(filepath.Base(source)))
	}
	if d.top.Name != "" || len(d.top.EnvFile)+len(d.top.Env) > 0 {
		w.WriteString("\n")
		w.value("", d.top)
	}
	w.WriteString("\nprocesses:\n")
	for i, p := range d.processes {
		if i > 0 {
			w.WriteString("\n")
		}
		w.comment("  ", p.comments...)
		w.value("  ", map[scalar]*process{scalar(p.name): p})
	}
	w.WriteString(d.footer)
	if len(d.checks) > 0 {
		w.WriteString("\n# `paddock check` runs these in order.\n")
		w.value("", map[string][]step{"check": d.checks})
	}
	return w.Bytes(), w.err
}

// A writer sets blocks of YAML apart with comments and blank lines, which an encoder does not.
type writer struct {
	bytes.Buffer
	err error
}

func (w *writer) comment(indent string, lines ...string) {
	for _, line := range lines {
		w.WriteString(strings.TrimRight(indent+"# "+printable(line), " ") + "\n")
	}
}

func (w *writer) value(indent string, value any) {
	// Past the limit the file is refused whatever follows.
	if w.err != nil || w.Len() > maxBytes {
		return
	}
	var block []byte
	block, w.err = yaml.MarshalWithOptions(value, yaml.IndentSequence(true), yaml.UseLiteralStyleIfMultiline(true))
	for line := range strings.Lines(string(block)) {
		// The encoder indents the empty lines of a | block too.
		if strings.TrimSpace(line) == "" {
			w.WriteString("\n")
			continue
		}
		w.WriteString(indent + line)
	}
}

// printable keeps the source's text from ending a comment or steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
