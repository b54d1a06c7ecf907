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
	err := asProgram(root).Run(context.Background(), os.Args)
	if root.Args() != nil && root.Args().First() == "ppd" {
		codeOf = ppdExitCode
	}
	return codeOf(err)
}

func commands() []*cli.Command {
	return []*cli.Command{
		upCommand(), downCommand(), startCommand(), stopCommand(), restartCommand(),
		statusCommand(), logsCommand(), tuiCommand(), attachCommand(), diffCommand(), checkCommand(), releaseCommand(),
		envCommand(), execCommand(), runCommand(), lendCommand(), dbCommand(), ppdCommand(), portsCommand(), focusCommand(), trustCommand(), pullCommand(), checkoutsCommand(), pruneCommand(), doctorCommand(),
		schemaCommand(), initCommand(), openCommand(), serveCommand(), keepTerminalsCommand(), autostartCommand(), mcpCommand(), watchdogCommand(), versionCommand(),
	}
}

// What `check` and `diff` do when they go beyond the file's text.
var checkAction, diffAction = action(checkSteps), action(diffRunning)
