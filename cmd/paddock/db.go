//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/paddock-run/paddock/internal/cli/console"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/paddock-run/paddock/probes"
	"github.com/urfave/cli/v3"
)

func dbCommand() *cli.Command {
	return &cli.Command{
		Name:  "db",
		Usage: "look into, query, snapshot, dump and reset the project's PostgreSQL databases",
		Description: examples(
			"paddock db tables", "what the database holds",
			`paddock db query "select * from users"`, "read, with no way to write",
			"paddock db snapshot", "keep a copy; `paddock db restore` goes back to it",
			"paddock db discover", "find the clusters that this machine has already",
		),
		Flags:  []cli.Flag{fileFlag()},
		Action: helpOrUnknown,
		Commands: []*cli.Command{
			dbDiscoverCommand(), dbInfoCommand(), dbListCommand(), dbSchemasCommand(), dbTablesCommand(), dbDescribeCommand(),
			dbQueryCommand(), dbExecuteCommand(), dbPsqlCommand(), dbURLCommand(),
			dbCreateCommand(), dbDropCommand(), dbSnapshotCommand(), dbRestoreCommand(), dbResetCommand(),
			dbDumpCommand(), dbLoadCommand(), dbUpgradeCommand(),
		},
	}
}

func clusterFlag() cli.Flag {
	return &cli.StringFlag{Name: "cluster", Usage: "use the cluster `ID`; needed when the file enables several"}
}

func databaseFlag() cli.Flag {
	return &cli.StringFlag{Name: "database", Aliases: []string{"d"}, Usage: "use the database `NAME`; needed when the cluster declares several"}
}

func dbFlags(own ...cli.Flag) []cli.Flag { return append(own, clusterFlag(), fileFlag(), jsonFlag()) }

// dbAction checks the number of arguments, finds the cluster, and words the server's errors.
func dbAction(least, most int, run func(context.Context, *invocation, dbtools.Cluster) error) cli.ActionFunc {
	return action(func(ctx context.Context, in *invocation) error {
		if err := needArgs(in.Command, least, most); err != nil {
			return err
		}
		cluster, err := in.chosenCluster(ctx, in.observer())
		if err != nil {
			return err
		}
		return serverError(run(ctx, in, cluster), "")
	})
}

// dbReplacingAction is dbAction for a tool that replaces or removes data, which only its own checkout may.
func dbReplacingAction(least, most int, run func(context.Context, *invocation, dbtools.Cluster) error) cli.ActionFunc {
	return dbAction(least, most, func(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
		if cluster.Shared {
			return errShared(cluster)
		}
		return run(ctx, in, cluster)
	})
}

func errShared(cluster dbtools.Cluster) error {
	return api.Refusef("%s is shared, so its data is the main checkout's; run this there, if that is what you mean", cluster.ID)
}

func (in *invocation) chosenCluster(ctx context.Context, from *client.Client) (dbtools.Cluster, error) {
	selection, err := in.selection()
	if err != nil {
		return dbtools.Cluster{}, err
	}
	id, err := dbtools.Choose(selection.Spec, in.String("cluster"))
	if err != nil {
		return dbtools.Cluster{}, err
	}
	selection.Names = []string{id}
	defer console.WaitingFor(wakeOrEnvFiles)()
	clusters, err := client.Call(ctx, from, api.Clusters, api.EnvRequest{Selection: selection, Caller: callerEnvironment(), Wake: true, User: probes.Self()})
	if err != nil {
		return dbtools.Cluster{}, err
	}
	for _, cluster := range clusters {
		if cluster.ID == id {
			return dbtools.Cluster{Cluster: cluster, StatementTimeout: in.settings.StatementTimeout, Notify: func(text string) { warn(text) }}, nil
		}
	}
	return dbtools.Cluster{}, fmt.Errorf("the supervisor knows no cluster %s; see `paddock status`", id)
}

// chosenDatabase takes the command's own argument for a database, if it has one.
func (in *invocation) chosenDatabase(cluster dbtools.Cluster, arguments ...string) (string, error) {
	name := in.String("database")
	if in.IsSet("database") && name == "" || len(arguments) > 0 && arguments[0] == "" {
		// An unset shell variable must not come to mean the default.
		return "", api.Usagef("the database's name is empty")
	}
	if len(arguments) > 0 && cmp.Or(name, arguments[0]) != arguments[0] {
		return "", api.Usagef("both %q and %q are named; give one database", arguments[0], name)
	} else if len(arguments) > 0 {
		name = arguments[0]
	}
	return cluster.ChooseDatabase(name)
}

// serverError spells out an error of the server's, unless it is only part of a longer message.
func serverError(err error, sql string) error {
	if message := dbtools.Explain(err); message != nil && errors.Unwrap(err) == nil {
		return errors.New(message.Word(sql).String())
	}
	return err
}

// printList says so on stderr if there is nothing to list.
func printList[Item any](in *invocation, key string, items []Item, text func([]Item) string) error {
	if len(items) == 0 && !in.Bool("json") {
		fmt.Fprintf(os.Stderr, "There are no %s.\n", key)
		return nil
	}
	return in.printEither(map[string]any{key: items}, text(items))
}
