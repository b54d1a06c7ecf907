package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
)

// run runs the command line, and returns its exit code.
func run() int {
	// The classic console would print the escapes.
	_ = os.Setenv("NO_COLOR", "1")
	root := rootCommand()
	root.Description = "On Windows paddock only reads and writes the file. To run it, use WSL.\n\n" + examples(
		"paddock check --spec", "validate the file",
		"paddock diff --base main", "show what this branch changes in it",
	)
	// The flags of a command that is missing here must not be read as mistakes.
	root.StopOnNthArg = new(1)
	root.Action = func(ctx context.Context, cmd *cli.Command) error {
		if cmd.Args().Present() {
			return useWSL(ctx, cmd)
		}
		return cli.ShowRootCommandHelp(cmd)
	}
	return exitCode(asProgram(root).Run(context.Background(), os.Args))
}

func commands() []*cli.Command {
	return []*cli.Command{diffCommand(), checkCommand(), schemaCommand(), initCommand(), versionCommand()}
}

var checkAction, diffAction = useWSL, useWSL

func useWSL(context.Context, *cli.Command) error {
	return api.Usagef("on Windows paddock has only `check --spec`, `diff --base`, `init`, `schema` and `version`; " +
		"for the rest, use WSL: https://learn.microsoft.com/windows/wsl/install")
}
