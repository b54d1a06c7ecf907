package importer

import (
	"bytes"
	"cmp"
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
	var sources []string
	for _, source := range d.sources {
		sources = append(sources, path.Join(d.base, filepath.Base(source)))
	}
	if len(sources) == 0 {
		w.comment("", "Written by `paddock init`.")
	} else {
		w.comment("", "Written by `paddock init` from "+strings.Join(sources, " and ")+".")
	}
	w.comment("", "`paddock up` runs this file, and `paddock check --spec` validates it.")
	w.comment("", d.remarks...)
	if len(d.notes) > 0 {
		w.comment("", "", "Not carried over, or changed on the way:")
	}
	for _, note := range d.notes {
		note.File = filepath.Base(note.File)
		w.comment("", "  "+note.String())
	}
	if d.top.Name != "" || len(d.top.EnvFile)+len(d.top.Env) > 0 {
		w.WriteString("\n")
		w.value("", d.top)
	}
	if len(d.profiles) > 0 {
		w.WriteString("\n# `paddock up --profile NAME` starts one of these.\n")
		w.value("", map[string]any{"profiles": d.profiles})
	}
	sections := map[string][]entry{}
	if d.stack != nil {
		for _, s := range d.stack.services {
			key := map[string]string{"": "containers", "postgres": "postgres"}[s.native]
			key = cmp.Or(key, "processes")
			sections[key] = append(sections[key], entry{s.process, s.body})
		}
	}
	for _, p := range d.processes {
		sections["processes"] = append(sections["processes"], entry{p, p})
	}
	for _, key := range []string{"postgres", "processes", "containers"} {
		w.section(key, sections[key])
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

// An entry has the name and the comments of its process.
type entry struct {
	*process
	body any
}

func (w *writer) section(key string, entries []entry) {
	for i, e := range entries {
		if w.WriteString("\n"); i == 0 {
			w.WriteString(key + ":\n")
		}
		w.comment("  ", e.comments...)
		w.value("  ", map[scalar]any{scalar(e.name): e.body})
	}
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
