//go:build unix

package main

import (
	"context"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/urfave/cli/v3"
)

func checkoutsCommand() *cli.Command {
	return &cli.Command{
		Name:        "checkouts",
		Usage:       "list every checkout of this repository, with its state, URLs, memory and disk",
		Description: examples("paddock checkouts", "which worktrees run, and what the removed ones have left"),
		Flags:       []cli.Flag{fileFlag(), jsonFlag()},
		Action:      action(listCheckouts),
	}
}

func listCheckouts(ctx context.Context, in *invocation) error {
	if err := needArgs(in.Command, 0, 0); err != nil {
		return err
	}
	selection, err := in.stored()
	if err != nil {
		return err
	}
	rows, err := client.Call(ctx, in.observer(), api.Checkouts, selection.Location)
	if err != nil {
		return err
	}
	return in.printEither(map[string]any{"checkouts": rows}, style().Checkouts(rows))
}
