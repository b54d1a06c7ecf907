package kind

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// A Value is a field's, in the two forms that the two diffs compare.
type Value struct {
	// Written is as the file has it, with references left in. Empty is absent, unless Blank is set.
	Written string
	// Blank is true for a key that is set to empty text on purpose.
	Blank bool
	// Secret is true if Written must not be shown.
	Secret bool
	// IsCommand is true for something that is run, which a review flags.
	IsCommand bool
	// Resolve gives the value that a resource is started with and compared by. Empty is absent.
	Resolve func(*resolve.Scope) (resolve.Value, error)
}

// Unrecorded is a value that is not kept with a running resource: one that is
// compared with the server itself, say, or that only selects what runs.
func Unrecorded(written string) Value { return Value{Written: written} }

// Text is a value that holds no references.
func Text(text string) Value { return fixed(text, text) }

// Flag is a value that is off by default, and then is not recorded.
func Flag(on bool) Value {
	if on {
		return Text("true")
	}
	return fixed(strconv.FormatBool(on), "")
}

func fixed(written, resolved string) Value {
	return Value{Written: written, Resolve: func(*resolve.Scope) (resolve.Value, error) { return resolve.Value{Text: resolved}, nil }}
}

// Template is text with references.
func Template(template spec.Template) Value {
	return Value{Written: string(template), Resolve: func(scope *resolve.Scope) (resolve.Value, error) { return scope.Expand(template) }}
}

// Command is a shell string or a list of arguments.
func Command(command spec.Command) Value {
	return Value{
		Written: cmp.Or(string(command.Shell), resolve.List(command.Args)), IsCommand: true,
		Resolve: func(scope *resolve.Scope) (resolve.Value, error) {
			_, whole, err := scope.Command(command)
			return whole, err
		},
	}
}

// Path is a path from the project's folder.
func Path(template spec.Template) Value {
	if template == "" {
		return Value{}
	}
	return Value{Written: WrittenPath(template), Resolve: func(scope *resolve.Scope) (resolve.Value, error) {
		path, err := scope.Path(template)
		return resolve.Value{Text: path}, err
	}}
}

// Paths is a list of paths from the project's folder.
func Paths(templates []spec.Template) Value {
	var written []string
	for _, template := range templates {
		written = append(written, WrittenPath(template))
	}
	return Value{Written: resolve.List(written), Resolve: func(scope *resolve.Scope) (resolve.Value, error) {
		var paths []string
		var failed failures.List
		for _, template := range templates {
			path, err := scope.Path(template)
			failed.Add(err)
			paths = append(paths, path)
		}
		return resolve.Value{Text: resolve.List(paths)}, failed.Err()
	}}
}

// Password is unrecorded. It hides one that is written out, and shows where any other comes from.
func Password(template spec.Template) Value {
	references := template.References()
	isOneReference := len(references) == 1 && string(template) == "${{ "+references[0].String()+" }}"
	return Value{Written: string(template), Secret: !isOneReference}
}

// Variable is unrecorded, and hides a secret that is written out.
func Variable(variable spec.Variable) Value {
	switch {
	case variable.Unset:
		return Unrecorded("(unset)")
	case variable.Value == "":
		return Value{Blank: true}
	}
	isLiteral := len(variable.Value.References()) == 0
	return Value{Written: string(variable.Value), Secret: isLiteral && redact.IsSecretName(variable.Name)}
}

// WrittenPath joins paths, each relative to the one before, and gives ./a, a/ and a one spelling.
func WrittenPath(steps ...spec.Template) string {
	joined := ""
	for _, step := range steps {
		text := string(step)
		if strings.HasPrefix(text, "/") || strings.HasPrefix(text, "~") {
			joined = text
		} else if text != "" {
			joined = cmp.Or(joined, ".") + "/" + text
		}
	}
	if joined == "" || strings.Contains(joined, "${{") {
		return strings.TrimPrefix(joined, "./")
	}
	return path.Clean(joined)
}
