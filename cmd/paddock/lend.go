//go:build unix

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/probes"
	"github.com/urfave/cli/v3"
)

func lendCommand() *cli.Command {
	return &cli.Command{
		Name: "lend", ArgsUsage: "ID [-- COMMAND [ARG...]]",
		Usage: "stop a process and keep its port for you, to run it under a debugger",
		Description: examples(
			"paddock lend api -- dlv debug", "with its port, variables and folder; paddock's own returns afterwards",
			"paddock lend api", "for an IDE, until `paddock start api`",
		),
		Flags:         []cli.Flag{fileFlag(), jsonFlag()},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			ids, args := in.aroundDashes()
			if len(ids) != 1 {
				return api.Usagef("usage: paddock lend %s", in.ArgsUsage)
			}
			request, err := in.applyRequest(api.ModeLend)
			if err != nil {
				return err
			}
			request.Names = ids
			if len(args) > 0 {
				// This process is about to become the command.
				request.Borrower = probes.Self()
			}
			terminal := in.console()
			if err := failedIf(terminal.BringUp(ctx, request)); err != nil {
				return err
			}
			if len(args) == 0 {
				return in.describeLoan(ctx, terminal.Client, request.Selection)
			}
			environment, err := client.Call(ctx, terminal.Client, api.Env, api.EnvRequest{Selection: request.Selection, Caller: request.Caller})
			if err != nil {
				return err
			}
			in.closeClients()
			return become(args, environment)
		}),
	}
}

func (in *invocation) describeLoan(ctx context.Context, supervisor *client.Client, selection api.Selection) error {
	status, err := client.Call(ctx, supervisor, api.GetStatus, selection)
	if err != nil {
		return err
	} else if in.Bool("json") {
		return printJSON(status)
	}
	lent, place := status.Resources[0], ""
	if lent.Port != nil {
		place = fmt.Sprint(" on port ", *lent.Port)
	}
	fmt.Fprintf(os.Stderr, "%s is yours to run%s. Its variables: paddock env %[1]s --format dotenv\nTo give it back: paddock start %[1]s\n", lent.ID, place)
	return nil
}
