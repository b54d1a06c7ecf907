//go:build unix

package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/mcp"
	"github.com/paddock-run/paddock/spec"
)

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name: "mcp", Usage: "serve the MCP tools on stdin and stdout, for an agent to start",
		Description: examples("claude mcp add paddock -- paddock mcp", "the project of the agent's folder comes first"),
		Flags:       []cli.Flag{fileFlag()},
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 0, 0); err != nil {
				return err
			}
			home, err := in.stored()
			if err != nil && namedFile(in.Command) != "" {
				return err
			} else if err != nil {
				// Outside any project, the tools take full ids.
				home.Location = spec.Location{}
			}
			return mcp.ServeStdio(ctx, in.supervisor(), in.settings, home.Location)
		}),
	}
}
