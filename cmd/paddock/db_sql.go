//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
)

func limitFlag() cli.Flag {
	return &cli.IntFlag{Name: "limit", Value: dbtools.DefaultLimit, Usage: "show at most `N` rows; 0 shows all"}
}

func dbQueryCommand() *cli.Command {
	return &cli.Command{
		Name: "query", ArgsUsage: "[SQL]", Usage: "run one statement, read-only",
		Description: examples(
			`paddock db query "select * from users"`, "stops at 1000 rows",
			"paddock db query --limit 0 --json < report.sql", "every row, as JSON",
		),
		Flags: dbFlags(limitFlag(), databaseFlag()),
		Action: dbAction(0, 1, func(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
			return in.runSQL(ctx, cluster, cluster.Query, render.NewJSONResults(os.Stdout, os.Stderr, false))
		}),
	}
}

func dbExecuteCommand() *cli.Command {
	return &cli.Command{
		Name: "execute", ArgsUsage: "[SQL]", Usage: "run statements as the database's owner, and commit them",
		Description: examples(
			`paddock db execute "update users set admin = true where id = 1"`, "prints UPDATE 1",
			"paddock db execute < fixtures.sql", "several statements, in one transaction",
		),
		Flags: dbFlags(limitFlag(), databaseFlag()),
		Action: dbAction(0, 1, func(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
			return in.runSQL(ctx, cluster, cluster.Execute, render.NewJSONResults(os.Stdout, os.Stderr, true))
		}),
	}
}

func (in *invocation) runSQL(ctx context.Context, cluster dbtools.Cluster, run func(context.Context, dbtools.Request, dbtools.Sink) error, asJSON *render.JSONResults) error {
	database, err := in.chosenDatabase(cluster)
	if err != nil {
		return err
	}
	request := dbtools.Request{Database: database, Limit: in.Int("limit")}
	if request.SQL, err = in.sqlText(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends a run that is stuck on its output.
	context.AfterFunc(ctx, stop)
	if in.Bool("json") {
		err = run(ctx, request, asJSON)
		err = cmp.Or(err, asJSON.Close(err))
	} else {
		err = run(ctx, request, style().Grid(os.Stdout, os.Stderr))
	}
	return serverError(err, request.SQL)
}

func (in *invocation) sqlText() (string, error) {
	if in.NArg() > 0 && in.Args().First() != "-" {
		return in.Args().First(), nil
	}
	if in.NArg() == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
		return "", api.Usagef("give the SQL as an argument or on stdin; for a prompt, use `paddock db psql`")
	}
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		return "", fmt.Errorf("cannot read the SQL from stdin: %w", err)
	}
	return strings.TrimPrefix(string(text), "\ufeff"), nil
}
