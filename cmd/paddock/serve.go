//go:build unix

package main

import (
	"context"
	"errors"
	"os/signal"
	"syscall"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/supervisor"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/urfave/cli/v3"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:        "serve",
		Usage:       "run the supervisor here, and keep it when nothing is wanted",
		Description: examples("paddock serve", "keep the dashboard, REST and MCP up; Ctrl-C stops all but PostgreSQL"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "on-demand", Hidden: true}},
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := in.settings.MakeDataDir(); err != nil {
				return err
			}
			supervisor.Detach()
			defer unit.EndRuns()
			if in.Bool("on-demand") {
				return serveOnDemand(ctx, in)
			}
			ctx, stop := untilInterrupted(ctx)
			defer stop()
			// Detach handles SIGINT, so a second one must be made to end this.
			context.AfterFunc(ctx, func() { signal.Reset(syscall.SIGINT) })
			client.Retire(ctx, in.settings)
			return supervisor.Run(ctx, in.settings, false)
		}),
	}
}

// serveOnDemand reports a failure on stdout, where the client that started it reads.
func serveOnDemand(ctx context.Context, in *invocation) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	err := supervisor.Run(ctx, in.settings, true)
	if err == nil || errors.Is(err, supervisor.ErrRunning) {
		return nil
	}
	_ = printJSON(api.Classify(err))
	return err
}
