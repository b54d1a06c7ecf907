//go:build unix

package main

import (
	"context"

	"github.com/paddock-run/paddock/internal/cli/console"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/urfave/cli/v3"
)

func upCommand() *cli.Command {
	return &cli.Command{
		Name: "up", ArgsUsage: "[ID...]",
		Usage: "start what the file declares, and bring what runs in line with it",
		Description: examples(
			"paddock up", "stream logs and apply the file on save; Ctrl-C stops what it started",
			"paddock up -d", "return once everything is ready, and leave it running",
			"paddock up -d backend/api", "only this process and what it needs",
		),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "detach", Aliases: []string{"d"}, Usage: "return once everything is ready"},
			&cli.StringSliceFlag{Name: "profile", Usage: "start the ids of the profile `NAME`; may be repeated"},
			&cli.BoolFlag{Name: "tui", Usage: "show the terminal UI in place of the logs [$PADDOCK_TUI]"},
			&cli.BoolFlag{Name: "watch", Usage: "with -d, apply the file again whenever it or an env file is saved"},
			&cli.BoolFlag{Name: "take-data", Usage: "when another folder has as good a claim to the project's data, have it here"},
			&cli.BoolFlag{Name: "new-data", Usage: "in that case, leave it there and start afresh"},
			fileFlag(), jsonFlag(),
		},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			if in.Bool("detach") && in.Bool("tui") {
				return api.Usagef("give --detach or --tui, not both; after `paddock up -d`, `paddock tui` shows what runs")
			} else if in.Bool("detach") {
				return in.applyAndWait(ctx, api.ModeUp)
			}
			request, err := in.applyRequest(api.ModeUp)
			if err != nil {
				return err
			}
			if in.Bool("tui") || in.settings.TUI && !in.IsSet("tui") && !in.Bool("json") && needScreen() == nil {
				return in.upWithTUI(ctx, request)
			}
			return failedIf(in.console().Foreground(ctx, request))
		}),
	}
}

func (in *invocation) applyRequest(mode api.Mode) (api.ApplyRequest, error) {
	var claim api.Claim
	switch takes, leaves := in.Bool("take-data"), in.Bool("new-data"); {
	case takes && leaves:
		return api.ApplyRequest{}, api.Usagef("give --take-data or --new-data, not both")
	case takes:
		claim = api.TakeData
	case leaves:
		claim = api.NewData
	}
	selection, err := in.selection()
	if err != nil {
		return api.ApplyRequest{}, err
	}
	for _, profile := range in.StringSlice("profile") {
		ids, err := selection.Spec.Profile(profile)
		if err != nil {
			return api.ApplyRequest{}, api.Usagef("%v", err)
		}
		selection.Names = append(selection.Names, ids...)
	}
	return api.ApplyRequest{
		Selection: selection, Mode: mode, Claim: claim, Caller: callerEnvironment(), Inherit: unit.Inheritance(),
		Watch: in.Bool("watch"), StopGrace: in.settings.StopGrace,
	}, nil
}

func (in *invocation) console() *console.Console {
	return &console.Console{Client: in.supervisor(), Settle: in.settings.StartSettle, JSON: in.Bool("json")}
}

func (in *invocation) applyAndWait(ctx context.Context, mode api.Mode) error {
	terminal := in.console()
	if _, err := locate(in.Command); err == nil {
		terminal.Client.Prepare(ctx)
	}
	request, err := in.applyRequest(mode)
	if err != nil {
		return err
	}
	accepted, err := terminal.Apply(ctx, request)
	if err != nil {
		return err
	}
	return failedIf(terminal.AwaitUp(ctx, accepted, request.Selection))
}
