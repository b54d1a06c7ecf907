//go:build unix

package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
)

func startCommand() *cli.Command {
	return &cli.Command{
		Name: "start", ArgsUsage: "ID...",
		Usage: "start resources and what they need, and return once they are ready",
		Description: examples(
			"paddock start worker", "a process, even one with enabled: false",
			"paddock start backend", "the enabled processes of an application",
		),
		Flags:         []cli.Flag{fileFlag(), jsonFlag()},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 1, -1); err != nil {
				return err
			}
			return in.applyAndWait(ctx, api.ModeStart)
		}),
	}
}
