package importer

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

// process-compose substitutes variables in its file as it loads it. Here none is
// ever read: a shell string leaves them to the shell, and elsewhere they become references.

// unescaped is the text that the shell would be given, less the substitution.
func (p *instance) unescaped(f field) string {
	text := p.text(f)
	if !p.expandsEnv {
		return text
	}
	if strings.HasSuffix(f.key, "command") {
		for _, quoted := range quotedText().FindAllString(strings.ReplaceAll(text, "$$", ""), -1) {
			if quoted[0] == '\'' && strings.Contains(quoted, "${") && substitution().MatchString(quoted) {
				p.notef(f.line, "a variable in single quotes is no longer filled in before the shell runs; check this command")
			}
		}
	}
	return strings.ReplaceAll(text, "$$", "$")
}

func (p *instance) rendered(f field) string { return p.template(f.line, p.unescaped(f)) }

// value is for a field that no shell reads.
func (p *instance) value(f field) scalar {
	return p.withReferences(f.line, p.template(f.line, p.text(f)))
}

func (p *instance) withReferences(line int, text string) scalar {
	if !p.expandsEnv {
		return literal(text)
	}
	text = substitution().ReplaceAllStringFunc(text, func(use string) string {
		if use == "$$" || strings.HasPrefix(use, "${") {
			return use
		}
		p.notef(line, "a $NAME without braces stays as typed, as in current process-compose; to fill it in, write ${{ env.NAME }}")
		return "$" + use
	})
	return p.referencesIn(text, func(format string, args ...any) { p.notef(line, format, args...) })
}

// setting is for a field that takes no reference, where a variable's default has to do.
func (r *processComposeReader) setting(f field) string {
	text := strings.TrimSpace(r.text(f))
	match := substitution().FindStringSubmatch(text)
	if match == nil || match[0] != text || text == "$$" {
		return text
	}
	if match[3] == "" {
		r.notef(f.line, "%q is left out: it cannot come from a variable", f.key)
		return ""
	}
	r.notef(f.line, "%q cannot come from a variable, so it is fixed at its default, %q", f.key, match[4])
	return match[4]
}

func (r *processComposeReader) number(f field) int {
	number, err := strconv.ParseInt(cmp.Or(r.setting(f), "0"), 10, 32)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		r.notef(f.line, "%q is left out: it should be a whole number", f.key)
	}
	return int(number)
}

func (r *processComposeReader) flag(f field) bool {
	switch strings.ToLower(r.setting(f)) {
	case "true", "yes", "y", "on", "1":
		return true
	case "false", "no", "n", "off", "0", "":
	default:
		r.notef(f.line, "%q is left out: it should be true or false", f.key)
	}
	return false
}

func (r *processComposeReader) readVars(f field) map[string]any { return r.typedMap(f, 0) }

func (r *processComposeReader) typedMap(f field, depth int) map[string]any {
	values := map[string]any{}
	for _, entry := range r.mapping(f).fields {
		values[entry.key] = r.typed(entry, depth+1)
	}
	return values
}

// typed keeps numbers and booleans, since templates branch on them.
func (r *processComposeReader) typed(f field, depth int) any {
	switch {
	case f.node == nil:
		return nil
	case depth > maxDepth:
		r.spent += yamlBudget
		return nil
	case f.is(yamlnode.Map):
		return r.typedMap(f, depth)
	case f.is(yamlnode.List):
		var items []any
		for _, item := range r.items(f) {
			items = append(items, r.typed(item, depth+1))
		}
		return items
	}
	return f.node.Typed()
}

var variableInAction = lazy.Regexp(`\{\{[^}]*\b(?:or|and|if|eq|ne)\b[^}]*"\$`)

// template fills in vars. Text that does not render, such as docker's own
// --format '{{.Names}}', is kept.
func (p *instance) template(line int, text string) string {
	if !strings.Contains(text, "{{") || p.exhausted() {
		return text
	}
	rendered, err := execute(text, p.vars)
	if errors.Is(err, errRunaway) {
		p.spent += yamlBudget
	}
	if err != nil || strings.Contains(rendered, "<no value>") {
		p.notef(line, `the {{ … }} here stays as typed: "vars" does not fill it in`)
		return text
	}
	if variableInAction().MatchString(text) {
		p.notef(line, "this template tests an environment variable, and was filled in as if that is set")
	}
	p.spent += len(rendered) / bytesPerNode
	return rendered
}

var errRunaway = errors.New("the template does not end")

// execute bounds a template's time and output, since it can loop.
func execute(text string, vars map[string]any) (string, error) {
	parsed, err := template.New("").Parse(text)
	if err != nil {
		return "", err
	}
	var output boundedText
	done := make(chan error, 1)
	go func() { done <- parsed.Execute(&output, vars) }()
	select {
	case err := <-done:
		return string(output), err
	case <-time.After(2 * time.Second):
		return "", errRunaway
	}
}

type boundedText []byte

func (b *boundedText) Write(data []byte) (int, error) {
	if len(*b)+len(data) > maxBytes {
		return 0, errRunaway
	}
	*b = append(*b, data...)
	return len(data), nil
}
