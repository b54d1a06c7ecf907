package importer

import (
	"path"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// substitution matches $$, $NAME, ${NAME}, ${NAME:-default} and any other ${NAME…}.
var substitution = lazy.Regexp(`\$\$|\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)(?:(:?[-=])?((?:[^{}]|\{[^{}]*\})*))\}`)

// referencesIn turns the variables that compose and process-compose would fill in into references.
func (d *draft) referencesIn(text string, notef func(format string, args ...any)) scalar {
	var result, plain strings.Builder
	rest := 0
	for _, at := range substitution().FindAllStringIndex(text, -1) {
		plain.WriteString(text[rest:at[0]])
		rest = at[1]
		use := text[at[0]:at[1]]
		if use == "$$" {
			plain.WriteString("$")
			continue
		}
		// After a $, a reference would read as the escape $${{.
		if reference := d.referenceFor(use, notef); reference != "" && !strings.HasSuffix(plain.String(), "$") {
			result.WriteString(string(literal(plain.String())) + reference)
			plain.Reset()
		} else {
			notef("%s stays as typed: paddock cannot fill it in here", use)
			plain.WriteString(use)
		}
	}
	return scalar(result.String()) + literal(plain.String()+text[rest:])
}

// referenceFor is empty for a substitution that paddock has no match for.
func (d *draft) referenceFor(use string, notef func(format string, args ...any)) string {
	match := substitution().FindStringSubmatch(use)
	name, operator, fallback := match[1]+match[2], match[3], match[4]
	switch {
	case operator == "" && strings.HasPrefix(strings.TrimPrefix(fallback, ":"), "?"):
		return "${{ env." + name + " }}"
	case operator == "" && fallback != "":
		return ""
	case name == "PWD":
		// Those tools are run from their folder, and paddock from anywhere below.
		return strings.TrimSuffix("${{ project.dir }}/"+path.Clean(string(d.repo())), "/.")
	case strings.Contains(strings.ReplaceAll(fallback, "$$", ""), "$"):
		notef("the default of %s is left out, as it holds a variable; %[1]s now has to be set", name)
		return "${{ env." + name + " }}"
	}
	return "${{ env." + name + " || '" + strings.NewReplacer("'", "''", "$$", "$").Replace(fallback) + "' }}"
}
