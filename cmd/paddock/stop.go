//go:build unix

package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
)

func stopCommand() *cli.Command {
	return &cli.Command{
		Name: "stop", ArgsUsage: "ID...",
		Usage: "stop resources until the next `start` or `up`",
		Description: examples(
			"paddock stop worker", "return once all its processes are gone",
			"paddock stop backend", "every process of an application",
		),
		Flags:         []cli.Flag{forceFlag(), fileFlag(), projectFlag(), jsonFlag()},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			if in.NArg() == 0 {
				return api.Usagef("name what to stop, or run `paddock down` to stop everything")
			}
			selection, err := in.lenient()
			if err != nil {
				return err
			}
			return failedIf(in.console().Stop(ctx, api.StopRequest{Selection: selection, Force: in.Bool("force")}))
		}),
	}
}

func forceFlag() cli.Flag {
	return &cli.BoolFlag{Name: "force", Usage: "kill at once, without the grace period"}
}
