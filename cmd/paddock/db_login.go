//go:build unix

package main

import (
	"context"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
)

func dbPsqlCommand() *cli.Command {
	return &cli.Command{
		Name: "psql", ArgsUsage: "[DATABASE] [-- ARG...]", Usage: "open the cluster's psql, logged in as the database's owner",
		Description: examples(
			"paddock db psql", "a prompt",
			"paddock db psql shop -- -f dump.sql", "pass arguments on to psql",
		),
		Flags: []cli.Flag{databaseFlag(), clusterFlag(), fileFlag()},
		Action: dbAction(0, -1, func(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
			// The parser drops the "--".
			var passed []string
			if dashes := slices.Index(os.Args, "--"); dashes >= 0 {
				passed = os.Args[dashes+1:]
			}
			own := in.NArg() - len(passed)
			if own < 0 || own > 1 {
				return api.Usagef("usage: paddock db psql %s", in.ArgsUsage)
			}
			database, err := in.chosenDatabase(cluster, in.Args().Slice()[:own]...)
			if err != nil {
				return err
			}
			program, environment, err := cluster.Psql(ctx, database, callerEnvironment())
			if err != nil {
				return err
			}
			return become(append([]string{program}, passed...), api.Environment{All: environment})
		}),
	}
}

func dbURLCommand() *cli.Command {
	return &cli.Command{
		Name: "url", ArgsUsage: "[DATABASE]", Usage: "print a database's URL, password included",
		Description: examples(`export DATABASE_URL="$(paddock db url)"`, "works while the server is stopped, too"),
		Flags:       dbFlags(databaseFlag()),
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 0, 1); err != nil {
				return err
			}
			// The supervisor stores the port and password, so the URL holds for the first start too.
			cluster, err := in.chosenCluster(ctx, in.supervisor())
			if err != nil {
				return err
			}
			database, err := in.chosenDatabase(cluster, in.Args().Slice()...)
			if err != nil {
				return err
			}
			login, _ := cluster.Login(database)
			return in.printEither(map[string]any{
				"url": login.URL(), "host": pg.Host, "port": login.Port, "user": login.User, "password": login.Password, "database": login.Database,
			}, login.URL()+"\n")
		}),
	}
}
