//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/urfave/cli/v3"
)

func dbCreateCommand() *cli.Command {
	return &cli.Command{
		Name: "create", ArgsUsage: "DATABASE", Usage: "create a database that the file does not declare",
		Description: examples(
			"paddock db create scratch", "an empty one",
			"paddock db create trial --template shop --owner app", "a copy of one that has no open sessions",
		),
		Flags: dbFlags(
			&cli.StringFlag{Name: "owner", Usage: "give it to this `ROLE`"},
			&cli.StringFlag{Name: "template", Usage: "copy this `DATABASE`"},
		),
		Action: dbAction(1, 1, func(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
			if err := cluster.Create(ctx, in.Args().First(), in.String("owner"), in.String("template")); err != nil {
				return err
			}
			return in.printDone("Created", cluster, in.Args().First())
		}),
	}
}

func dbDropCommand() *cli.Command {
	return &cli.Command{
		Name: "drop", ArgsUsage: "DATABASE", Usage: "end a database's sessions and drop it",
		Description: examples("paddock db drop scratch --yes", "without asking; its snapshots stay"),
		Flags:       dbFlags(yesFlag()),
		Action: dbReplacingAction(1, 1, func(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
			if err := cluster.Drop(ctx, in.Args().First(), in.confirm); err != nil {
				return err
			}
			return in.printDone("Dropped", cluster, in.Args().First())
		}),
	}
}

func dbResetCommand() *cli.Command {
	return &cli.Command{
		Name: "reset", ArgsUsage: "[DATABASE]", Usage: "make a declared database anew, with its extensions and init scripts",
		Description: examples("paddock db reset --yes && paddock up -d", "start over, then rerun the jobs that need it"),
		Flags:       dbFlags(yesFlag(), databaseFlag()),
		Action: dbReplacingAction(0, 1, func(ctx context.Context, in *invocation, cluster dbtools.Cluster) error {
			database, err := in.chosenDatabase(cluster, in.Args().Slice()...)
			if err != nil {
				return err
			}
			request, err := in.applyRequest(api.ModeStart)
			if err != nil {
				return err
			}
			request.Names = []string{cluster.ID}
			if err := cluster.Reset(ctx, database, in.confirm, func(ctx context.Context) error { return in.applyQuietly(ctx, request) }); err != nil {
				return err
			}
			return in.printDone("Reset", cluster, database)
		}),
	}
}

// applyQuietly prints nothing, and returns the root causes of a failure as its error.
func (in *invocation) applyQuietly(ctx context.Context, request api.ApplyRequest) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	accepted, err := client.Call(ctx, in.supervisor(), api.Apply, request)
	if ctx.Err() != nil {
		return dbtools.ErrInterrupted
	} else if err != nil {
		return err
	}
	return in.followQuietly(ctx, accepted.Goal)
}

func (in *invocation) followQuietly(ctx context.Context, goal api.Goal) error {
	var outcome *api.Outcome
	follow := api.FollowRequest{Goal: goal}
	err := client.Stream(ctx, in.supervisor(), api.Follow, &follow, func(event api.Event) error {
		// Each supervisor counts its notices from zero.
		follow.Notices = 0
		if event.Outcome != nil {
			outcome = event.Outcome
		}
		return nil
	})
	switch {
	case outcome == nil && ctx.Err() != nil:
		return dbtools.ErrInterrupted
	case outcome == nil:
		return errors.Join(errors.New("the supervisor did not answer"), err)
	case len(outcome.Failures) == 0:
		return nil
	}
	var causes []string
	for _, failure := range outcome.Failures {
		causes = append(causes, failure.ID+": "+failure.Reason)
	}
	return errors.New(strings.Join(causes, "; "))
}

func (in *invocation) printDone(verb string, cluster dbtools.Cluster, database string) error {
	return in.printEither(map[string]string{"cluster": cluster.ID, "database": database}, fmt.Sprintf("%s %q.\n", verb, database))
}
