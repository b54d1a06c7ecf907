//go:build unix

package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
)

func restartCommand() *cli.Command {
	return &cli.Command{
		Name: "restart", ArgsUsage: "ID...",
		Usage: "stop resources and start them as the file defines them now",
		Description: examples(
			"paddock restart api", "what needs it keeps running",
			"paddock restart migrate", "run a finished job again",
		),
		Flags:         []cli.Flag{fileFlag(), jsonFlag()},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 1, -1); err != nil {
				return err
			}
			return in.applyAndWait(ctx, api.ModeRestart)
		}),
	}
}
