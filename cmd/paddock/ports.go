//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
)

func portsCommand() *cli.Command {
	return &cli.Command{
		Name: "ports", ArgsUsage: "[PORT]",
		Usage: "list the TCP listeners of this machine, and who owns each",
		Description: examples(
			"paddock ports 3000", "who holds this port",
			"paddock ports stop 3000", "end it",
		),
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print JSON", Local: true}},
		Action: action(listPorts),
		Commands: []*cli.Command{{
			Name: "stop", ArgsUsage: "PORT",
			Usage:       "end what listens on a port: a resource through its own stop, anything else by its one pid",
			Description: examples("paddock ports stop 3000", "exits 3 if that would not be safe, and 1 if the port stays held"),
			Flags:       []cli.Flag{&cli.BoolFlag{Name: "force", Usage: "also stop a resource of another project"}, fileFlag(), jsonFlag()},
			Action:      action(stopPort),
		}},
	}
}

func portArgument(in *invocation, least int) (int, error) {
	if err := needArgs(in.Command, least, 1); err != nil || in.NArg() == 0 {
		return 0, err
	}
	port, err := strconv.ParseUint(strings.TrimPrefix(in.Args().First(), ":"), 10, 16)
	if err != nil || port == 0 {
		return 0, api.Usagef("%q is not a port; give a number from 1 to 65535", in.Args().First())
	}
	return int(port), nil
}

func listPorts(ctx context.Context, in *invocation) error {
	port, err := portArgument(in, 0)
	if err != nil {
		return err
	}
	ports, err := client.Call(ctx, in.observer(), api.Ports, port)
	switch {
	case err != nil:
		return err
	case in.Bool("json"):
		return printJSON(map[string]any{"ports": ports})
	case len(ports) == 0:
		fmt.Fprintln(os.Stderr, "Nothing is listening.")
		return nil
	default:
		return printText(style().Ports(ports))
	}
}

func stopPort(ctx context.Context, in *invocation) error {
	port, err := portArgument(in, 1)
	if err != nil {
		return err
	}
	// Outside any project, every resource is another project's.
	location, _ := locate(in.Command)
	result, err := client.Call(ctx, in.supervisor(), api.StopPort, api.StopPortRequest{
		Port: port, Location: location, Force: in.Bool("force"), Caller: os.Getpid(), Grace: in.settings.PortStopGrace,
	})
	switch {
	case err != nil:
	case in.Bool("json"):
		err = printJSON(result)
	case result.Stopped == nil:
		fmt.Printf("Nothing listens on port %d.\n", port)
	case len(result.Remaining) == 0:
		fmt.Printf("Stopped %s; port %d is free.\n", *result.Stopped, port)
	default:
		fmt.Printf("Stopped %s, but port %d is still held:\n%s", *result.Stopped, port, style().Ports(result.Remaining))
	}
	return failedIf(len(result.Remaining) > 0, err)
}
