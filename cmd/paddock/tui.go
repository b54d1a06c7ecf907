//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"

	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/cli/tui"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/desktop"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
	"golang.org/x/term"
)

func tuiCommand() *cli.Command {
	return &cli.Command{
		Name:  "tui",
		Usage: "watch and operate the project in a terminal UI",
		Description: examples(
			"paddock tui", "what runs, beside its logs; leaving stops nothing",
			"paddock up --tui", "start everything first, and stop it on leaving",
		),
		Flags: []cli.Flag{fileFlag(), projectFlag()},
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := failures.Join(needArgs(in.Command, 0, 0), needScreen()); err != nil {
				return api.Usagef("%v", err)
			}
			selection, err := in.stored()
			if err != nil {
				return err
			}
			return tui.Run(ctx, in.tuiOptions(selection.Location))
		}),
	}
}

func needScreen() error {
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb" {
		return nil
	}
	return api.Usagef("the terminal UI needs a terminal; without one, use `paddock status` and `paddock logs -f`")
}

// upWithTUI is a foreground `up` that shows the UI in place of the logs.
func (in *invocation) upWithTUI(ctx context.Context, request api.ApplyRequest) error {
	if err := needScreen(); err != nil {
		return err
	}
	request.Holder, request.Watch = probes.Self(), true
	options := in.tuiOptions(request.Location)
	options.Foreground = &request
	accepted, err := client.Call(ctx, options.Client, api.Apply, request)
	if err != nil {
		return err
	}
	warn(accepted.Warnings...)
	shown := tui.Run(ctx, options)
	release := api.StopRequest{Selection: api.Selection{Location: request.Location}, Holder: request.Holder}
	return failures.Join(shown, failedIf(in.console().Stop(ctx, release)))
}

func (in *invocation) tuiOptions(location spec.Location) tui.Options {
	warnings := make(chan string, 8)
	supervisor := client.Starting(in.settings, func(text string) {
		select {
		case warnings <- text:
		default:
		}
	})
	in.clients = append(in.clients, supervisor)
	return tui.Options{
		Client: supervisor, Location: location, Warnings: warnings, Stamp: checkout.FilesStamp, Browse: desktop.Browse,
		Request: func(location spec.Location) (api.ApplyRequest, error) {
			file, diagnostics := in.load(location)
			if file == nil {
				return api.ApplyRequest{}, diagnostics
			}
			return api.ApplyRequest{
				Selection: api.Selection{Location: location, Spec: file}, Mode: api.ModeUp,
				Caller: callerEnvironment(), Inherit: unit.Inheritance(), StopGrace: in.settings.StopGrace,
			}, nil
		},
		Attach: func(location spec.Location, id string) *exec.Cmd {
			self, _ := os.Executable()
			cmd := exec.Command(self, "attach", "--file", location.File, "--", id)
			cmd.Args[0] = "paddock"
			return cmd
		},
	}
}
