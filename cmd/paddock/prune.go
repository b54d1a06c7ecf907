//go:build unix

package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
)

func pruneCommand() *cli.Command {
	return &cli.Command{
		Name:  "prune",
		Usage: "stop the projects whose folder is gone, and drop their leases, state and logs",
		Description: examples(
			"paddock prune", "after `git worktree remove`",
			"paddock prune --data", "their databases too, once you confirm",
			"paddock prune --dry-run", "only list them",
		),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "dry-run", Usage: "list what would go, and change nothing"},
			&cli.BoolFlag{Name: "data", Usage: "also delete the clusters that paddock made for those projects"},
			yesFlag(), jsonFlag(),
		},
		Action: action(prune),
	}
}

func prune(ctx context.Context, in *invocation) error {
	err := needArgs(in.Command, 0, 0)
	request, via, data := api.PruneRequest{DryRun: in.Bool("dry-run")}, in.observer(), api.DataRequest{Delete: []api.StoredData{}}
	switch {
	case err != nil || !in.Bool("data"):
	case request.DryRun:
		data, err = in.listData(ctx, api.Selection{})
	default:
		data, err = in.confirmData(ctx, api.Selection{})
	}
	if err != nil {
		return err
	}
	if !request.DryRun {
		via = in.supervisor()
	}
	pruned, err := client.Call(ctx, via, api.Prune, request)
	if err == nil && !request.DryRun {
		err = in.deleteData(ctx, data)
	}
	switch {
	case err != nil:
		return err
	case in.Bool("json"):
		return printJSON(map[string]any{"projects": pruned, "data": data.Delete})
	case len(pruned) == 0 && len(data.Delete) > 0:
		return nil
	default:
		return printText(render.Pruned(pruned, request.DryRun))
	}
}
