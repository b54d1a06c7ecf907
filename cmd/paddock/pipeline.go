//go:build unix

package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/paddock-run/paddock/internal/cli/console"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/supervisor"
	"github.com/paddock-run/paddock/internal/supervisor/kinds"
	"github.com/paddock-run/paddock/plugins/pipeline"
	"github.com/urfave/cli/v3"
)

// pipeline returns a runner for the steps of a loaded project. Close it.
func (in *invocation) pipeline(project api.Selection) *pipeline.Runner {
	project.Names = nil
	display := console.Steps{Console: in.console(), Out: os.Stdout, GitHub: os.Getenv("GITHUB_ACTIONS") == "true"}
	if display.JSON {
		display.Out = os.Stderr
	}
	return &pipeline.Runner{
		Settings: in.settings, Project: project, Caller: callerEnvironment(), Supervisor: display.Client, Display: display,
		Look: supervisor.Look, Kinds: kinds.All,
		Builtins: map[string]pipeline.Builtin{
			"ppd/check":    ppdCheckStep,
			"ppd/precheck": precheckStep,
		},
	}
}

// untilInterrupted ends the context at the first Ctrl-C, and lets a second one end paddock.
func untilInterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func watchdogCommand() *cli.Command {
	return &cli.Command{
		Name: pipeline.WatchdogCommand, Hidden: true,
		Action: func(_ context.Context, cmd *cli.Command) error {
			if err := needArgs(cmd, 1, 1); err != nil {
				return err
			}
			pipeline.Watch(os.Stdin, cmd.Args().First())
			return nil
		},
	}
}
