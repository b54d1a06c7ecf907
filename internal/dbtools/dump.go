package dbtools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
)

// A Format is a way to write a dump.
type Format string

// The formats of a dump.
const (
	Plain   Format = "plain"
	Gzipped Format = "gzip"
	Custom  Format = "custom"
)

var dumpOptions = map[Format][]string{Plain: {}, Gzipped: {"--compress=6"}, Custom: {"--format=custom"}}

// ChooseFormat returns the format that is named, else the one that a file's name suggests.
func ChooseFormat(named, file string) (Format, error) {
	_, known := dumpOptions[Format(named)]
	switch {
	case known:
		return Format(named), nil
	case named != "":
		return "", api.Usagef("%q is not a format; use %s, %s or %s", named, Plain, Gzipped, Custom)
	case strings.HasSuffix(file, ".gz"):
		return Gzipped, nil
	case strings.HasSuffix(file, ".dump"):
		return Custom, nil
	default:
		return Plain, nil
	}
}

// Dump writes a database as it is at one instant. Its sessions go on meanwhile.
func (c Cluster) Dump(ctx context.Context, database string, format Format, to io.Writer, caller map[string]string) error {
	// The cluster's user can read what the owner may not, such as the tables of other roles.
	login := c.User.To(database)
	environment, err := c.environment(ctx, login, caller)
	if err != nil {
		return err
	}
	dump := newProgram(ctx, c.Install, environment, "pg_dump", append([]string{"--no-password"}, dumpOptions[format]...)...)
	dump.Stdout = to
	if err := dump.explain(dump.Run()); err != nil {
		return fmt.Errorf("cannot dump %q: %w", database, err)
	}
	return nil
}

// A program is one of PostgreSQL's clients.
type program struct {
	*exec.Cmd
	said *lastBytes
}

func newProgram(ctx context.Context, install pg.Install, environment map[string]string, name string, args ...string) program {
	p := program{exec.CommandContext(ctx, install.Program(name), args...), &lastBytes{}}
	environment = maps.Clone(environment)
	// Its messages are read in English.
	environment["LC_ALL"] = "C"
	p.Env, p.Stderr, p.WaitDelay = resolve.Environment{All: environment}.List(), p.said, time.Second
	return p
}

// explain puts the program's own words in place of its exit status.
func (p program) explain(err error) error {
	said := strings.TrimSpace(string(p.said.text))
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s is not installed; run `%s`", p.Args[0], pg.InstallCommand(0))
	case err == nil:
		return nil
	case said == "":
		// Not wrapped, or its exit code would become paddock's.
		return fmt.Errorf("%s failed: %v", p.Args[0], err)
	}
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(said, "psql:<stdin>:", "line ")) {
		lines = append(lines, display.Inert(strings.TrimRight(line, "\n")))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// lastBytes keeps the end of what is written to it.
type lastBytes struct{ text []byte }

func (l *lastBytes) Write(text []byte) (int, error) {
	const most = 4 << 10
	l.text = append(l.text, text...)
	l.text = l.text[max(0, len(l.text)-most):]
	return len(text), nil
}
