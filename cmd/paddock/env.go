//go:build unix

package main

import (
	"context"

	"github.com/paddock-run/paddock/internal/cli/console"
	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/probes"
	"github.com/urfave/cli/v3"
)

func envCommand() *cli.Command {
	return &cli.Command{
		Name: "env", ArgsUsage: "[ID]",
		Usage: "print the declared variables and ports of a resource or the project, secrets included",
		Description: examples(
			`eval "$(paddock env api)"`, "give this shell the variables of a process",
			"paddock env api --format dotenv > .env.local", "write them for an editor or a debugger",
		),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "format", Value: "shell", Usage: "`FORM`: shell, dotenv or json"},
			fileFlag(), jsonFlag(),
		},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 0, 1); err != nil {
				return err
			}
			format, err := chosenFormat(in.Command, "shell", "dotenv", "json")
			if err != nil {
				return err
			}
			environment, err := in.environment(ctx, in.Args().Slice())
			switch {
			case err != nil:
				return err
			case format == "json":
				return printJSON(map[string]string(environment.Declared))
			case format == "dotenv":
				return printText(render.Dotenv(environment))
			default:
				text, skipped := render.Shell(environment)
				for _, name := range skipped {
					warn(name + " is left out, since a shell cannot name it; `paddock exec` passes it on")
				}
				return printText(text)
			}
		}),
	}
}

// wakeOrEnvFiles is what can delay a call that resolves an environment.
const wakeOrEnvFiles = "env files to be read, or for a sleeping checkout to wake; see `paddock status`"

func (in *invocation) environment(ctx context.Context, names []string) (api.Environment, error) {
	selection, err := in.selection()
	if err != nil {
		return api.Environment{}, err
	}
	selection.Names = names
	request := api.EnvRequest{Selection: selection, Caller: callerEnvironment()}
	if in.Name == "exec" {
		// This process is about to become the command.
		request.Wake, request.User = true, probes.Self()
	}
	defer console.WaitingFor(wakeOrEnvFiles)()
	return client.Call(ctx, in.supervisor(), api.Env, request)
}
