//go:build unix

package main

import (
	"context"
	"fmt"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/urfave/cli/v3"
)

func dbSnapshotCommand() *cli.Command {
	return &cli.Command{
		Name: "snapshot", ArgsUsage: "[NAME]", Usage: "keep a copy of a database, ending its sessions for a moment; or list or delete copies",
		Description: examples(
			"paddock db snapshot", "named after the time",
			"paddock db snapshot seeded -d shop", "named, of one of several databases",
			"paddock db snapshot --list", "those of every database",
			"paddock db snapshot --delete seeded", "free its space",
		),
		Flags: dbFlags(
			&cli.BoolFlag{Name: "list", Usage: "list the snapshots"},
			&cli.BoolFlag{Name: "delete", Usage: "delete the snapshot that is named"},
			yesFlag(), databaseFlag(),
		),
		Action: dbAction(0, 1, func(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
			switch {
			case in.Bool("list") && (in.Bool("delete") || in.NArg() > 0):
				return api.Usagef("--list takes neither a name nor --delete")
			case in.Bool("list"):
				snapshots, err := cluster.Snapshots(ctx, in.String("database"))
				if err != nil {
					return err
				}
				return printList(in, "snapshots", snapshots, style().Snapshots)
			case in.Bool("delete") && in.NArg() == 0:
				return api.Usagef("name the snapshot to delete; see `paddock db snapshot --list`")
			case in.Bool("delete"):
				return in.onSnapshot(ctx, cluster, cluster.DeleteSnapshot, "Deleted the snapshot %q of %q.\n")
			default:
				return in.onSnapshot(ctx, cluster, cluster.TakeSnapshot, "Took the snapshot %q of %q.\n")
			}
		}),
	}
}

func dbRestoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", ArgsUsage: "[NAME]", Usage: "replace a database with a copy of one of its snapshots",
		Description: examples(
			"paddock db restore", "the newest",
			"paddock db restore seeded --yes", "a named one, without asking; it can be restored again",
		),
		Flags: dbFlags(yesFlag(), databaseFlag()),
		Action: dbReplacingAction(0, 1, func(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
			return in.onSnapshot(ctx, cluster, cluster.Restore, "Restored the snapshot %q of %q.\n")
		}),
	}
}

type snapshotTool func(ctx context.Context, database, name string, confirm dbtools.Confirm) (dbtools.Snapshot, error)

func (in *invocation) onSnapshot(ctx context.Context, cluster dbtools.Cluster, tool snapshotTool, done string) error {
	database, err := in.chosenDatabase(cluster)
	if err != nil {
		return err
	}
	if in.NArg() > 0 && in.Args().First() == "" {
		return api.Usagef("the snapshot's name is empty")
	}
	snapshot, err := tool(ctx, database, in.Args().First(), in.confirm)
	if err != nil {
		return err
	}
	return in.printEither(snapshot, fmt.Sprintf(done, snapshot.Name, database))
}
