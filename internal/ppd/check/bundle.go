package check

import (
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-sourcemap/sourcemap"
)

// A bundle is one side of a plugin, compiled.
type bundle struct {
	side string
	// code is wrapped as Paseo wraps it. It is "" if there are errors.
	code   string
	errors []string
	// requires are left to the host. Those in stubbed would be compiled in, if they were installed.
	requires, stubbed []string
	// imported holds each file and specifier that is more than a type.
	imported map[[2]string]bool
	byPaseo  bool

	sourceMap []byte
	parse     sync.Once
	parsed    *sourcemap.Consumer
}

const (
	wrapperHead = "(function(require) {\nconst module = { exports: {} };\nconst exports = module.exports;\n"
	// bundleName is what the scripts call a bundle in a stack.
	bundleName = "paseo-bundle.js"
)

// wrap also makes exports eager, as Paseo does for Hermes. Thus only a hoisted function survives as the default.
func wrap(code string) string {
	return wrapperHead + strings.ReplaceAll(code, "get: () => from[key]", "value: from[key]") + "\nreturn module.exports;\n})"
}

// placeAt returns the place in the source for a line and a column of the code, both from 1, or "".
func (b *bundle) placeAt(line, column int) string {
	b.parse.Do(func() { b.parsed, _ = sourcemap.Parse("", b.sourceMap) })
	if b.parsed == nil {
		return ""
	}
	file, _, line, column, ok := b.parsed.Source(line-strings.Count(wrapperHead, "\n"), column-1)
	if !ok || file == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", file, line, column+1)
}

func (b *bundle) placeOfOffset(offset int) string {
	before := b.code[:offset]
	return b.placeAt(strings.Count(before, "\n")+1, offset-strings.LastIndexByte(before, '\n'))
}

func (b *bundle) placeOfText(text string) string {
	if offset := strings.Index(b.code, text); offset >= 0 {
		return b.placeOfOffset(offset)
	}
	return ""
}

// placeOfStack returns the innermost frame that is in the plugin.
func (b *bundle) placeOfStack(stack string) string {
	for _, frame := range strings.Split(stack, bundleName+":")[1:] {
		var line, column int
		if _, err := fmt.Sscanf(frame, "%d:%d", &line, &column); err == nil {
			if place := b.placeAt(line, column); place != "" {
				return place
			}
		}
	}
	return ""
}

type byteCounter int

func (c *byteCounter) Write(data []byte) (int, error) {
	*c += byteCounter(len(data))
	return len(data), nil
}

func (p *plugin) sizeRow(bundles map[string]*bundle, serverOutcome *evaluation) Row {
	row := Row{ID: "bundle-size", Status: Pass}
	var parts []string
	for _, side := range p.sides() {
		code, budget, took := bundles[side].code, p.MaxClientKiB, ""
		if side == server {
			budget = p.MaxServerKiB
			if serverOutcome.ran {
				took = fmt.Sprintf(", eval %d ms", serverOutcome.Milliseconds)
			}
		}
		var zipped byteCounter
		zipper := gzip.NewWriter(&zipped)
		_, _ = io.WriteString(zipper, code)
		_ = zipper.Close()
		parts = append(parts, fmt.Sprintf("%s %s (%s gzip)%s, budget %s", side, size(kib(len(code))), size(kib(int(zipped))), took, size(budget)))
		if kib(len(code)) > budget {
			row.Status = Warn
		}
	}
	row.Message = strings.Join(parts, "; ")
	return row
}

func kib(bytes int) int { return (bytes + 1023) / 1024 }

func size(kib int) string {
	if kib < 1024 {
		return fmt.Sprintf("%d KiB", kib)
	}
	return fmt.Sprintf("%.1f MiB", float64(kib)/1024)
}
