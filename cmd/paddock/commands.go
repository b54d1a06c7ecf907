//go:build unix

package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"
)

// run runs the command line, and returns its exit code.
func run() int {
	root, codeOf := rootCommand(), exitCode
	if filepath.Base(os.Args[0]) == "ppd" {
		root, codeOf = ppdCommand(), ppdExitCode
	}
	keepNamedCommand(root, os.Args[1:])
	err := asProgram(root).Run(context.Background(), os.Args)
	if root.Args() != nil && root.Args().First() == "ppd" {
		codeOf = ppdExitCode
	}
	return codeOf(err)
}

// keepNamedCommand drops the commands that are not going to run, since the library prepares each one that it is given.
func keepNamedCommand(root *cli.Command, args []string) {
	if len(args) == 0 {
		return
	}
	if named := root.Command(args[0]); named != nil {
		root.Commands = []*cli.Command{named}
	}
}

func commands() []*cli.Command {
	return []*cli.Command{
		upCommand(), downCommand(), startCommand(), stopCommand(), restartCommand(),
		statusCommand(), logsCommand(), tuiCommand(), attachCommand(), diffCommand(), checkCommand(), releaseCommand(),
		envCommand(), execCommand(), runCommand(), lendCommand(), dbCommand(), ppdCommand(), portsCommand(), focusCommand(), trustCommand(), pullCommand(), checkoutsCommand(), pruneCommand(), doctorCommand(),
		schemaCommand(), initCommand(), openCommand(), serveCommand(), keepTerminalsCommand(), autostartCommand(), mcpCommand(), watchdogCommand(), updateCommand(), versionCommand(),
	}
}

// What `check` and `diff` do when they go beyond the file's text.
var checkAction, diffAction = action(checkSteps), action(diffRunning)
