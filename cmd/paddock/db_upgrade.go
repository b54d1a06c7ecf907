//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/paddock-run/paddock/plugins/postgres"
	"github.com/urfave/cli/v3"
)

func dbUpgradeCommand() *cli.Command {
	return &cli.Command{
		Name: "upgrade", Usage: "move a cluster and its snapshots to the file's major version, and keep the old data",
		Description: examples(
			"paddock db upgrade", "after raising `version`; both versions must be installed",
			"paddock db upgrade --delete-old", "later, free the space of the older versions' data",
		),
		Flags: dbFlags(
			&cli.StringFlag{Name: "old-bin-dir", Usage: "take the old version's programs from this `FOLDER`"},
			&cli.BoolFlag{Name: "delete-old", Usage: "delete the data that earlier upgrades kept, and upgrade nothing"},
			yesFlag(),
		),
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 0, 0); err != nil {
				return err
			}
			// This also replaces a supervisor that is too old to know of several versions' data.
			cluster, err := in.chosenCluster(ctx, in.supervisor())
			switch {
			case err != nil:
				return err
			case cluster.Shared:
				return errShared(cluster)
			case !cluster.Owned:
				return api.Refusef("%s has a data_dir, which is yours and not paddock's to move; use pg_upgrade", cluster.ID)
			case in.Bool("delete-old"):
				return in.deleteOldData(cluster)
			default:
				return in.upgradeCluster(ctx, cluster)
			}
		}),
	}
}

func (in *invocation) upgradeCluster(ctx context.Context, cluster dbtools.Cluster) error {
	request, err := in.applyRequest(api.ModeStart)
	if err != nil {
		return err
	}
	request.Names = []string{cluster.ID}
	dataDir, to := cluster.Server.DataDir, request.Spec.Resource(cluster.ID).Postgres.Version
	from, err := pg.DataMajor(dataDir)
	switch done := from == to || slices.Contains(pg.VersionsAside(dataDir), to); {
	case to == 0:
		return api.Usagef("the file gives %s no `version`; set it to the one to move to", cluster.ID)
	case done:
		from = to
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s has no data to upgrade; `paddock up` starts it", cluster.ID)
	case err != nil:
		return err
	case from > to:
		return api.Refusef("%s has PostgreSQL %d data, which cannot go back to %d; use `paddock db dump` and `paddock db load`", cluster.ID, from, to)
	default:
		if err := in.convertCluster(ctx, cluster, request, from, to); err != nil {
			return fmt.Errorf("cannot upgrade %s, so its PostgreSQL %d data is as it was: %w", cluster.ID, from, err)
		}
	}
	if err := in.applyQuietly(ctx, request); err != nil {
		return fmt.Errorf("%s has its PostgreSQL %d data, but did not start: %w", cluster.ID, to, err)
	}
	text := fmt.Sprintf("%s has PostgreSQL %d data already.\n", cluster.ID, to)
	var oldData *string
	if from != to {
		oldData = new(pg.AsideDir(dataDir, from))
		text = fmt.Sprintf("Upgraded %s from PostgreSQL %d to %d. The old data (%s) is kept until `paddock db upgrade --delete-old`.\n",
			cluster.ID, from, to, humanize.IBytes(uint64(disk.Usage(*oldData))))
	}
	return in.printEither(map[string]any{"cluster": cluster.ID, "from": from, "to": to, "old_data": oldData}, text)
}

// convertCluster stops the cluster, once the programs of both versions are found.
func (in *invocation) convertCluster(ctx context.Context, cluster dbtools.Cluster, request api.ApplyRequest, from, to int) (err error) {
	upgrade := pg.Upgrade{Report: func(step string) { fmt.Fprintf(os.Stderr, "%s: %s\n", cluster.ID, step) }}
	path, oldDir := pg.BehindShims(os.Getenv("PATH"), request.Location.Dir), in.String("old-bin-dir")
	if upgrade.To, err = pg.Find(cluster.BinDir, to, path); err != nil {
		return err
	}
	if oldDir != "" {
		oldDir, _ = filepath.Abs(oldDir)
	}
	if upgrade.From, err = pg.Find(oldDir, from, path); err != nil {
		return fmt.Errorf("the programs of PostgreSQL %d are needed too; run `%s`, or name their folder with --old-bin-dir", from, pg.InstallCommand(from))
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	accepted, err := client.Call(ctx, in.supervisor(), api.Stop, api.StopRequest{Selection: request.Selection})
	if err == nil {
		err = in.followQuietly(ctx, accepted.Goal)
	}
	if err == nil {
		err = postgres.Upgrade(ctx, cluster.Cluster, request.Spec.Resource(cluster.ID).Postgres, upgrade)
	}
	if err != nil && ctx.Err() != nil {
		return dbtools.ErrInterrupted
	}
	return err
}

// deleteOldData spares the data in use, any that is newer, and that which the file asks for.
func (in *invocation) deleteOldData(cluster dbtools.Cluster) error {
	dataDir := cluster.Server.DataDir
	inUse, _ := pg.DataMajor(dataDir)
	selection, err := in.selection()
	if err != nil {
		return err
	}
	oldest := min(inUse, cmp.Or(selection.Spec.Resource(cluster.ID).Postgres.Version, inUse))
	old := slices.DeleteFunc(pg.VersionsAside(dataDir), func(major int) bool { return major >= oldest })
	if len(old) == 0 {
		return in.printEither(map[string]any{"cluster": cluster.ID, "deleted": []int{}}, cluster.ID+" keeps no data of an older version.\n")
	}
	var sized []string
	for _, major := range old {
		sized = append(sized, fmt.Sprintf("the PostgreSQL %d data (%s)", major, humanize.IBytes(uint64(disk.Usage(pg.AsideDir(dataDir, major))))))
	}
	what := strings.Join(sized, " and ") + " of " + cluster.ID
	if err := in.confirm("delete " + what + ", with its databases and snapshots"); err != nil {
		return err
	}
	for _, major := range old {
		if err := pg.DeleteAside(dataDir, major); err != nil {
			return fmt.Errorf("cannot delete the PostgreSQL %d data: %w", major, err)
		}
	}
	return in.printEither(map[string]any{"cluster": cluster.ID, "deleted": old}, "Deleted "+what+".\n")
}
