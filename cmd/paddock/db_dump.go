//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/urfave/cli/v3"
	"golang.org/x/term"
)

func dbDumpCommand() *cli.Command {
	return &cli.Command{
		Name: "dump", ArgsUsage: "[FILE]", Usage: "write a database to a file, or to stdout",
		Description: examples(
			"paddock db dump shop.sql", "as SQL; a name that ends in .gz is gzipped",
			"paddock db dump shop.dump", "in pg_dump's custom format",
			"paddock db dump -d shop | less", "to stdout",
		),
		Flags: dbFlags(databaseFlag(), &cli.StringFlag{Name: "format", Usage: "write this `FORMAT`, whatever the file's name: plain, gzip or custom"}),
		Action: dbAction(0, 1, func(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
			database, err := in.chosenDatabase(cluster)
			if err != nil {
				return err
			}
			file := in.Args().First()
			format, err := dbtools.ChooseFormat(in.String("format"), file)
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
			defer stop()
			var written int64
			dump := func(to io.Writer) error {
				meter := render.NewMeter(os.Stderr, "Dumping "+database, 0)
				defer meter.Close()
				err := cluster.Dump(ctx, database, format, io.MultiWriter(to, meter), callerEnvironment())
				written = meter.Bytes()
				return err
			}
			toStdout := in.NArg() == 0 || file == "-"
			switch {
			case !toStdout && file == "":
				return api.Usagef("the file's name is empty")
			case toStdout && in.Bool("json"):
				return api.Usagef("--json and the dump would both go to stdout; name a file")
			case toStdout && format != dbtools.Plain && term.IsTerminal(int(os.Stdout.Fd())):
				return api.Usagef("a %s dump is not text; name a file, or redirect stdout", format)
			case toStdout:
				// No meter, since a pager or a load may have the terminal.
				return cluster.Dump(ctx, database, format, os.Stdout, callerEnvironment())
			}
			if err := writeWhole(file, dump); err != nil {
				return err
			}
			return in.printEither(map[string]any{"cluster": cluster.ID, "database": database, "file": file, "format": format, "bytes": written},
				fmt.Sprintf("Dumped %q to %s.\n", database, file))
		}),
	}
}

// writeWhole replaces a file only once all of the new one is written.
func writeWhole(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A named pipe or a device cannot be replaced.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		return write(file)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	pending, err := renameio.TempFile(filepath.Dir(path), path)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer func() { _ = pending.Cleanup() }()
	if err := write(pending); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

func dbLoadCommand() *cli.Command {
	return &cli.Command{
		Name: "load", ArgsUsage: "FILE", Usage: "replace a database with a dump, whole or not at all",
		Description: examples(
			"paddock db load shop.sql.gz", "SQL or one of pg_dump's archives, gzipped or not",
			`pg_dump "$STAGING" | paddock db load - --yes`, "from a pipe",
		),
		Flags:  dbFlags(yesFlag(), databaseFlag()),
		Action: dbReplacingAction(1, 1, loadDump),
	}
}

func loadDump(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
	database, err := in.chosenDatabase(cluster)
	if err != nil {
		return err
	}
	file := os.Stdin
	if name := in.Args().First(); name != "-" {
		if file, err = os.Open(name); err != nil {
			return fmt.Errorf("cannot read the dump: %w", err)
		}
		defer file.Close()
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return api.Usagef("%s is a folder; for pg_dump's directory format, run `pg_restore -f - %[1]s | paddock db load - --yes`", file.Name())
	case term.IsTerminal(int(file.Fd())):
		return api.Usagef("stdin is a terminal; pipe a dump in, or name its file")
	}
	var size int64
	if info.Mode().IsRegular() {
		size = info.Size()
	}
	meter := render.NewMeter(os.Stderr, "Loading "+database, size)
	// Ctrl-C keeps its usual meaning at the prompt, and only afterwards lets the load clear up.
	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	signals := make(chan os.Signal, 1)
	defer signal.Stop(signals)
	loaded, err := cluster.Load(ctx, database, io.TeeReader(file, meter), callerEnvironment(), func(harm string) error {
		if err := in.confirm(harm); err != nil {
			return err
		}
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
		go func() {
			<-signals
			signal.Stop(signals)
			interrupt(dbtools.ErrInterrupted)
		}()
		return nil
	})
	meter.Close()
	if err != nil {
		return err
	}
	if len(loaded.MissingRoles) > 0 {
		warn(display.Inert(fmt.Sprintf("the dump names roles that %s lacks (%s); %s has what they owned, and their grants were left out",
			cluster.ID, strings.Join(loaded.MissingRoles, ", "), loaded.Owner)))
	}
	return in.printEither(loaded, fmt.Sprintf("Loaded %q.\n", database))
}
