//go:build unix

package main

import (
	"context"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/keeper"
	"github.com/urfave/cli/v3"
)

// keepTerminalsCommand is run by the supervisor, and by nobody else.
func keepTerminalsCommand() *cli.Command {
	return &cli.Command{
		Name: keeper.Command, ArgsUsage: "DATA_DIR", Hidden: true,
		Usage: "hold the terminals of processes, so that they outlive the supervisor",
		Action: func(_ context.Context, cmd *cli.Command) error {
			if cmd.NArg() != 1 {
				return api.Usagef("%s takes the data directory; the supervisor runs it when it is needed", keeper.Command)
			}
			return keeper.Run(cmd.Args().First())
		},
	}
}
