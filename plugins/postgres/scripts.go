//go:build unix

package postgres

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/runtime/unit"
)

// scriptEndings are those of the files that are taken from a folder.
var scriptEndings = []string{".sql", ".sql.gz", ".dump", ".sh"}

// listScripts puts the scripts in a folder, by name, in place of that folder.
func listScripts(declared []string) (scripts []string, err error) {
	for _, path := range declared {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("its init script %s does not exist; create it, or correct `init`", path)
		} else if !info.IsDir() {
			scripts = append(scripts, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			isScript := slices.ContainsFunc(scriptEndings, func(ending string) bool { return strings.HasSuffix(entry.Name(), ending) })
			if isScript && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				scripts = append(scripts, filepath.Join(path, entry.Name()))
			}
		}
	}
	return scripts, nil
}

// A scriptRun is one go at the init scripts of a database.
type scriptRun struct {
	*survey
	declared database
	// building is the name that the database has meanwhile.
	building string
	// rolesMayExist passes over a script's failure to create a role that is there already.
	rolesMayExist bool
	// underOwnName builds it as what it will be called, and marks it as unfinished by a comment.
	underOwnName bool
}

var (
	errRoleExists    = errors.New("a role that it creates exists already")
	errNamesDatabase = errors.New("it names its database")
)

// takeBackAfter runs "$@", and then takes the owner's right away. It goes on if the supervisor dies.
const takeBackAfter = `"$@"; status=$?; PGDATABASE=postgres PGOPTIONS=-cdefault_transaction_read_only=off psql -Xqc "$PADDOCK_TAKE_BACK"; exit $status`

func (run scriptRun) all(ctx context.Context, scripts []string) error {
	for _, script := range scripts {
		if err := run.one(ctx, script); err != nil {
			return err
		}
	}
	return nil
}

func (run scriptRun) one(ctx context.Context, script string) error {
	command, err := run.command(script)
	if err != nil {
		return err
	}
	// What a script makes belongs to the owner. A dump also comments on extensions and
	// hands objects to others, so in paddock's own cluster the owner may, meanwhile.
	if run.isPlainRole(run.declared.login.User) {
		owner := identifier(run.declared.login.User)
		takeBack := "alter role " + owner + " nosuperuser"
		defer run.runAnyway(ctx, takeBack)
		if err := run.statement("alter role " + owner + " superuser")(ctx); err != nil {
			return err
		}
		command.Args, command.Env = slices.Concat([]string{"/bin/sh", "-c", takeBackAfter, "sh"}, command.Args), append(command.Env, "PADDOCK_TAKE_BACK="+takeBack)
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	errs := &scriptErrors{rolesMayExist: run.rolesMayExist, stop: cancel}
	err = run.errand.Run(ctx, command, errs)
	// A script of the shell's may well go on after an error.
	if err == nil && (errs.first == "" || !run.rolesMayExist || strings.HasSuffix(script, ".sh")) {
		return nil
	}
	cause := strings.TrimPrefix(errs.first, run.project.Dir+"/")
	if cause == "" {
		cause = fmt.Sprint(filepath.Base(script), " ", err)
	} else if rest, isPiped := strings.CutPrefix(cause, "<stdin>"); isPiped {
		cause = filepath.Base(script) + rest
	}
	failure := fmt.Errorf("%s; the database was not kept, so fix the script and run `paddock up`", cause)
	if strings.Contains(cause, fmt.Sprintf("database %q does not exist", run.declared.Name)) && !run.underOwnName {
		return errors.Join(errNamesDatabase, failure)
	}
	if roleExists().MatchString(cause) && !run.rolesMayExist {
		return errors.Join(errRoleExists, failure)
	}
	return failure
}

// command uses PostgreSQL's own programs, since a dump holds COPY data and psql's own commands.
func (run scriptRun) command(script string) (unit.Command, error) {
	install, err := run.install()
	if err != nil {
		return unit.Command{}, err
	}
	login, owner := run.admin.To(run.building), run.declared.login.User
	login.Port = int(run.conn.Config().Port)
	variables := login.Variables()
	maps.Copy(variables, map[string]string{
		"PATH": install.Dir + ":" + cmp.Or(run.path, os.Getenv("PATH")), "LC_ALL": "C", "PGCLIENTENCODING": "UTF8", "PGHOST": run.conn.Config().Host,
		"PGOPTIONS": "-c client_min_messages=error -c statement_timeout=0 -c default_transaction_read_only=off -c role=" + strings.NewReplacer(`\`, `\\`, " ", `\ `).Replace(owner),
		// The scripts of container images go by these two.
		"POSTGRES_USER": login.User, "POSTGRES_DB": run.building, "PADDOCK_DATA_DIR": run.ownDataDir,
	})
	command := unit.Command{Dir: run.project.Dir, Env: resolve.Environment{All: variables}.List()}

	onError := "ON_ERROR_STOP=1"
	if run.rolesMayExist {
		onError = "ON_ERROR_ROLLBACK=on"
	}
	psql := func(file string) []string {
		// Without the commit, a script that ends inside a transaction would pass and leave nothing.
		return []string{"psql", "--no-psqlrc", "--no-password", "--quiet", "--output", os.DevNull, "--set", onError, "--file", file, "--command", "commit"}
	}
	switch start := firstBytes(script); {
	case strings.HasSuffix(script, ".sh"):
		command.Args = []string{"bash", "-e", script}
	case bytes.HasPrefix(start, []byte("PGDMP")):
		command.Args = []string{"pg_restore", "--no-password", "--exit-on-error", "--no-owner", "--dbname", "dbname=" + run.building, script}
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		// It is tested first, since a pipe would hide that it is cut short.
		command.Args = slices.Concat([]string{"/bin/sh", "-c", `gzip -t -- "$0" && gzip -dc -- "$0" | "$@"`, script}, psql("-"))
	default:
		command.Args = psql(script)
	}
	return command, nil
}

func firstBytes(path string) []byte {
	start := make([]byte, 8)
	if file, err := os.Open(path); err == nil {
		_, _ = file.Read(start)
		_ = file.Close()
	}
	return start
}

var roleExists = lazy.Regexp(`ERROR: role ".*" already exists$`)

// scriptErrors keeps the first error that a script prints, which from psql reads "FILE:LINE: ERROR: …".
type scriptErrors struct {
	rolesMayExist bool
	// stop ends a script that would go on after an error.
	stop func()

	unfinished []byte
	first      string
	// passedOver is the line before, if that was an error about a role that exists.
	passedOver string
}

func (e *scriptErrors) Write(text []byte) (int, error) {
	const longestLine = 64 << 10
	lines := bytes.Split(append(e.unfinished, text...), []byte("\n"))
	for _, line := range lines[:len(lines)-1] {
		e.read(strings.TrimPrefix(strings.Join(strings.Fields(string(line)), " "), "psql:"))
	}
	last := lines[len(lines)-1]
	e.unfinished = last[:min(len(last), longestLine)]
	return len(text), nil
}

func (e *scriptErrors) read(line string) {
	before := e.passedOver
	e.passedOver = ""
	switch {
	case e.first != "":
	case before != "" && strings.HasPrefix(line, "CONTEXT:"):
		// It was part of a block, all of which has failed with it.
		e.first = before
	case e.rolesMayExist && roleExists().MatchString(line):
		e.passedOver = line
	case strings.Contains(line, "ERROR:") || strings.Contains(line, "FATAL:") || strings.Contains(line, "error:"):
		e.first = line
	}
	if e.first != "" && e.rolesMayExist {
		e.stop()
	}
}
