//go:build unix

package main

import (
	"context"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/urfave/cli/v3"
)

func downCommand() *cli.Command {
	return &cli.Command{
		Name:  "down",
		Usage: "stop the project, and return once it is gone",
		Description: examples(
			"paddock down", "the project of this folder",
			"paddock down --delete-data", "and start from empty databases next time",
			"paddock down --project ~/src/old", "one whose folder or file is gone",
		),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "delete-data", Usage: "also delete the data that paddock keeps for the project"},
			yesFlag(), forceFlag(), fileFlag(), projectFlag(), jsonFlag(),
		},
		Action: action(func(ctx context.Context, in *invocation) error {
			if in.NArg() > 0 {
				return api.Usagef("down stops the whole project; for less, run `paddock stop %s`", in.Args().First())
			}
			selection, err := in.stored()
			if err != nil {
				return err
			}
			var data api.DataRequest
			if in.Bool("delete-data") {
				if data, err = in.confirmData(ctx, selection); err != nil {
					return err
				}
			}
			if err := failedIf(in.console().Stop(ctx, api.StopRequest{Selection: selection, Down: true, Force: in.Bool("force")})); err != nil {
				return err
			}
			return in.deleteData(ctx, data)
		}),
	}
}
