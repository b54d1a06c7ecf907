//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name: "status", Aliases: []string{"ps"}, ArgsUsage: "[ID...]",
		Usage: "show what runs, on which ports, and why the rest does not",
		Description: examples(
			"paddock status", "this project",
			"paddock status --all --json", "every project, for a program",
		),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Aliases: []string{"a"}, Usage: "show every project"},
			fileFlag(), projectFlag(), jsonFlag(),
		},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			if in.Bool("all") {
				return in.statusOfAll(ctx)
			}
			status, err := in.status(ctx)
			if err != nil {
				return err
			}
			if warn(status.Warnings...); in.Bool("json") {
				return printJSON(status)
			}
			return printText(style().Status(status, time.Now()))
		}),
	}
}

// status reads the file only if it is not the one that was applied.
func (in *invocation) status(ctx context.Context) (api.Status, error) {
	observer := in.observer()
	if selection, err := in.stored(); err == nil {
		selection.Digest = in.digest(selection.Location)
		if status, err := client.Call(ctx, observer, api.StatusIfApplied, selection); err == nil && status != nil {
			return *status, nil
		}
	}
	selection, err := in.lenient()
	if err != nil {
		return api.Status{}, err
	}
	return client.Call(ctx, observer, api.GetStatus, selection)
}

func (in *invocation) statusOfAll(ctx context.Context) error {
	if in.NArg() > 0 {
		return api.Usagef("--all shows every project and takes no id")
	}
	projects, err := client.Call(ctx, in.observer(), api.StatusAll, struct{}{})
	if err != nil {
		return err
	}
	var tables []string
	for _, status := range projects {
		warn(status.Warnings...)
		tables = append(tables, style().Status(status, time.Now()))
	}
	if in.Bool("json") {
		return printJSON(map[string]any{"projects": projects})
	}
	if len(projects) == 0 {
		fmt.Fprintln(os.Stderr, "No projects yet.")
	}
	return printText(strings.Join(tables, "\n"))
}
