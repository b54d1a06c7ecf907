//go:build unix

package main

import (
	"context"
	"fmt"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/urfave/cli/v3"
)

func focusCommand() *cli.Command {
	return &cli.Command{
		Name: "focus", ArgsUsage: "ID",
		Usage:         "have plain localhost, on the port of the hostnames, lead to this checkout's process",
		Description:   examples("paddock focus web", "for an OAuth callback that is registered once"),
		Flags:         []cli.Flag{fileFlag(), jsonFlag()},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 1, 1); err != nil {
				return err
			}
			selection, err := in.stored()
			if err != nil {
				return err
			}
			focused, err := client.Call(ctx, in.supervisor(), api.Focus, selection)
			if err != nil {
				return err
			}
			return in.printEither(focused, fmt.Sprintf("%s now leads to %s in %s\n", focused.URL, focused.ID, display.Inert(focused.Project)))
		}),
	}
}
