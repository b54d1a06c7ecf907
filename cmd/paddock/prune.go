//go:build unix

package main

import (
	"context"
	"os"

	"github.com/paddock-run/paddock/internal/cli/console"
	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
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
			&cli.BoolFlag{Name: "data", Usage: "also delete the data that paddock keeps for those projects"},
			&cli.StringFlag{Name: "project", Usage: "prune only the project that was at this `PATH`"},
			yesFlag(), jsonFlag(),
		},
		Action: action(prune),
	}
}

func prune(ctx context.Context, in *invocation) error {
	if err := needArgs(in.Command, 0, 0); err != nil {
		return err
	}
	request, via := api.PruneRequest{DryRun: in.Bool("dry-run")}, in.observer()
	var named api.Selection
	if path := in.String("project"); path != "" {
		named.Location = spec.LocationOf(path)
		request.Path = named.Location.Path
		if _, err := os.Stat(named.Location.Dir); err == nil {
			return api.Usagef("%s is still there; for its data, run `paddock down --delete-data` in it", request.Path)
		}
	}
	data, err := in.dataToPrune(ctx, named)
	if err != nil {
		return err
	}
	if !request.DryRun {
		via = in.supervisor()
	}
	pruned, err := console.CallThatStops(ctx, via, api.Prune, request)
	if err == nil && !request.DryRun {
		err = in.deleteData(ctx, data)
	}
	if err != nil {
		return err
	}
	left, err := client.Call(ctx, via, api.Data, api.DataRequest{All: true})
	if err != nil {
		return err
	}
	text := render.DataTotals(api.TotalsOf(left))
	if len(pruned) > 0 || len(data.Delete) == 0 {
		text = render.Pruned(pruned, request.DryRun) + text
	}
	return in.printEither(map[string]any{"projects": pruned, "data": data.Delete, "kept": api.TotalsOf(left)}, text)
}

func (in *invocation) dataToPrune(ctx context.Context, named api.Selection) (api.DataRequest, error) {
	switch {
	case !in.Bool("data"):
		return api.DataRequest{Delete: []api.StoredData{}}, nil
	case in.Bool("dry-run"):
		return in.listData(ctx, named)
	default:
		return in.confirmData(ctx, named)
	}
}
