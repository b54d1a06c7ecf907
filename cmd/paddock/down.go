//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/cli/console"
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
			"paddock down --all", "every project",
			"paddock down --project ~/src/old", "one whose folder or file is gone",
		),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "delete-data", Usage: "also delete the data that paddock keeps for the project"},
			&cli.BoolFlag{Name: "all", Aliases: []string{"a"}, Usage: "stop every project"},
			yesFlag(), forceFlag(), fileFlag(), projectFlag(), jsonFlag(),
		},
		Action: action(func(ctx context.Context, in *invocation) error {
			if in.NArg() > 0 {
				return api.Usagef("down stops the whole project; for less, run `paddock stop %s`", in.Args().First())
			}
			if in.Bool("all") {
				return in.downAll(ctx)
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

func (in *invocation) downAll(ctx context.Context) error {
	if in.Bool("delete-data") {
		return api.Refusef("--all deletes no data; run `paddock down --delete-data` in each project whose data is to go")
	} else if in.String("project") != "" {
		return api.Usagef("give --all or --project, not both")
	}
	stopped, err := console.CallThatStops(ctx, in.supervisor(), api.StopAll, api.StopRequest{Down: true, Force: in.Bool("force")})
	if err != nil {
		return err
	}
	if !in.Bool("json") && len(stopped) == 0 {
		fmt.Fprintln(os.Stderr, "Nothing was running.")
	}
	var text strings.Builder
	for _, project := range stopped {
		fmt.Fprintf(&text, "Stopped %s: %s\n", display.Inert(project.Path), strings.Join(project.Stopped, ", "))
	}
	return in.printEither(map[string]any{"projects": stopped}, text.String())
}
