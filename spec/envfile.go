package spec

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/template"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
	"github.com/sirupsen/logrus"
)

// The dotenv library logs each unset ${NAME} to stderr through this global.
var silenceDotenv = sync.OnceFunc(func() { logrus.SetOutput(io.Discard) })

// ReadEnvFile reads a file of variables as docker compose does. A ${NAME} in a
// value is taken from lookup, which may be nil, and else from earlier lines.
// An error names the bad line and never quotes a value; for a missing file it
// wraps fs.ErrNotExist. The file may be a named pipe, for whose writer it waits 2 seconds.
func ReadEnvFile(path string, lookup func(string) (string, bool)) (map[string]string, error) {
	contents, err := ReadEnvFileAs(path, "", lookup)
	return contents.Variables, err
}

// EnvFileContents are the variables of an env file.
type EnvFileContents struct {
	Variables map[string]string
	// Hints name the values that were probably written for another format. They quote none.
	Hints []string
}

// ReadEnvFileAs is ReadEnvFile for any EnvFile.Format. Only docker compose's looks up a ${NAME}.
func ReadEnvFileAs(path, format string, lookup func(string) (string, bool)) (EnvFileContents, error) {
	text, err := readEnvText(path)
	if err != nil {
		return EnvFileContents{}, err
	}
	// Compose keeps the line ends inside a quoted value as they are, and the others do not.
	plain := strings.ReplaceAll(text, "\r\n", "\n")
	switch format {
	case FormatNode:
		return EnvFileContents{Variables: parseAsNode(plain)}, nil
	case FormatForeman:
		return EnvFileContents{Variables: parseAsForeman(plain)}, nil
	}
	parser := newEnvParser(lookup)
	if parser.parse(text) == nil {
		return EnvFileContents{parser.variables, composeHints(path, plain, parser.variables, parser.unset)}, nil
	}
	line, err := firstBadLine(text, lookup)
	if at := opensBacktick().FindStringIndex(plain); at != nil && strings.Count(plain[:at[0]], "\n") < line {
		line = 1 + strings.Count(plain[:at[0]], "\n")
		return EnvFileContents{}, fmt.Errorf("%s:%d: docker compose takes no value in backticks; use single quotes, or give the file `format: node`", path, line)
	}
	return EnvFileContents{}, fmt.Errorf("%s:%d: %s", path, line, explainEnvError(err))
}

func readEnvText(path string) (string, error) {
	data, err := readBounded(path)
	if err != nil {
		return "", fmt.Errorf("cannot read env file: %w", err)
	}
	if len(data) > yamltree.MaxBytes {
		return "", fmt.Errorf("cannot read env file %s: it is larger than 4 MiB", path)
	}
	// Without a final newline the library takes a bare NAME for a value.
	text := yamltree.DecodeText(data) + "\n"
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", fmt.Errorf("%s:%d: a variable cannot hold a NUL byte; save the file as UTF-8", path, 1+strings.Count(text[:at], "\n"))
	}
	return text, nil
}

// maxExpansion bounds the bytes that all the ${NAME} of one file stand for. A few lines that
// each double a value would otherwise fill the memory.
const maxExpansion = 4 << 20

var (
	errNamelessVariable = errors.New("no name")
	errExpandsTooFar    = errors.New("by this line the file's ${…} expand to more than 4 MiB, which is the limit; look for a value that repeats an earlier one")
)

// An envParser gathers the variables of one file.
type envParser struct {
	lookup    func(string) (string, bool)
	variables map[string]string
	// expanded counts the bytes that expand has found.
	expanded int
	// unset holds the names that it has not found.
	unset map[string]bool
}

func newEnvParser(lookup func(string) (string, bool)) *envParser {
	if lookup == nil {
		lookup = func(string) (string, bool) { return "", false }
	}
	silenceDotenv()
	return &envParser{lookup: lookup, variables: map[string]string{}, unset: map[string]bool{}}
}

// parse adds the variables of whole statements.
func (p *envParser) parse(text string) error {
	err := dotenv.ParseWithFormat(strings.NewReader(text), "", p.variables, p.expand, dotenv.DotEnv)
	if p.expanded > maxExpansion {
		return errExpandsTooFar
	}
	if _, nameless := p.variables[""]; nameless {
		return errNamelessVariable
	}
	return err
}

// expand returns the value of a ${NAME}. The library cannot be stopped, so past the limit all are empty.
func (p *envParser) expand(name string) (string, bool) {
	value, found := p.lookup(name)
	if !found {
		value, found = p.variables[name]
	}
	if !found {
		p.unset[name] = true
	}
	p.expanded += len(value)
	if p.expanded > maxExpansion {
		return "", true
	}
	return value, found
}

// firstBadLine parses one statement at a time, because the library's errors
// either have no line or, for an open quote, the last one.
func firstBadLine(text string, lookup func(string) (string, bool)) (int, error) {
	parser := newEnvParser(lookup)
	var statement strings.Builder
	var err error
	first := 1
	for i, line := range strings.SplitAfter(text, "\n") {
		statement.WriteString(line)
		if isOpenQuote(err) && !strings.ContainsAny(line, `"'`) {
			continue
		}
		if err = parser.parse(statement.String()); isOpenQuote(err) {
			continue
		} else if err != nil {
			break
		}
		statement.Reset()
		first = i + 2
	}
	return first, err
}

func isOpenQuote(err error) bool {
	return err != nil && strings.Contains(err.Error(), "unterminated quoted value")
}

// explainEnvError replaces the library's message, which may quote a secret.
func explainEnvError(err error) string {
	if missing, ok := errors.AsType[*template.MissingRequiredError](err); ok {
		return fmt.Sprintf("this line requires %s, which is not set", missing.Variable)
	}
	if _, ok := errors.AsType[*template.InvalidTemplateError](err); ok {
		return "a ${…} in this value is malformed; put the value in single quotes to keep it as typed"
	}
	if errors.Is(err, errExpandsTooFar) {
		return err.Error()
	}
	if isOpenQuote(err) {
		return "the quote that opens this value is never closed"
	}
	return "expected NAME=value, with no spaces or symbols in NAME; start a comment with #"
}
