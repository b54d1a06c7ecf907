//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/urfave/cli/v3"
)

func pullCommand() *cli.Command {
	return &cli.Command{
		Name: "pull", ArgsUsage: "[ID...]",
		Usage: "replace this worktree's data with a new copy of the main checkout's",
		Description: examples(
			"paddock pull", "all of it, once you confirm; then this branch's jobs run again",
			"paddock pull db --yes", "one cluster; its old data is kept until `paddock prune --data`",
		),
		Flags:         []cli.Flag{yesFlag(), fileFlag(), jsonFlag()},
		ShellComplete: completeIDs,
		Action:        action(pull),
	}
}

func pull(ctx context.Context, in *invocation) error {
	apply, err := in.applyRequest(api.ModeRestart)
	if err != nil {
		return err
	}
	terminal := in.console()
	request := api.PullRequest{ApplyRequest: apply, DryRun: true}
	planned, err := callPull(ctx, terminal.Client, request)
	if err != nil {
		return err
	}
	request.Names, request.DryRun = nil, false
	var sizes []string
	for _, pulled := range planned.Pulled {
		if pulled.KeptSince != "" {
			warn(pulled.ID + " is left as it is, since " + pulled.KeptSince)
			continue
		}
		request.Names = append(request.Names, pulled.ID)
		sizes = append(sizes, fmt.Sprintf("%s (%s)", pulled.ID, humanize.IBytes(uint64(pulled.Bytes))))
	}
	if len(request.Names) == 0 {
		return errors.New("there is no data that can be pulled")
	}
	if err := in.confirm("replace the data of " + strings.Join(sizes, " and ") + " with the main checkout's"); err != nil {
		return err
	}
	done, err := callPull(ctx, terminal.Client, request)
	if err != nil {
		return err
	}
	request.Names = done.Accepted.Goal.Up
	return failedIf(terminal.AwaitUp(ctx, done.Accepted, request.Selection))
}

func callPull(ctx context.Context, supervisor *client.Client, request api.PullRequest) (last api.PullEvent, err error) {
	err = client.Stream(ctx, supervisor, api.Pull, &request, func(event api.PullEvent) error {
		for _, notice := range event.Notices {
			fmt.Fprintf(os.Stderr, "%s: %s\n", notice.ID, display.Inert(notice.Text))
		}
		last = event
		return nil
	})
	return last, err
}
