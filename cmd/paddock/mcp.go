//go:build unix

package main

import (
	"context"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/mcp"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name: "mcp", Usage: "serve the MCP tools on stdin and stdout, for an agent to start",
		Description: examples(
			"claude mcp add paddock -- paddock mcp --here --allow-apply", "an agent runs its own checkout, and no other",
			"claude mcp add paddock -- paddock mcp", "every project, that of the agent's folder first",
		),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "here", Usage: "see and touch only this checkout, with what it shares read-only"},
			&cli.BoolFlag{Name: "allow-apply", Usage: "with --here, add the tools up and down, so that the agent can run what it writes in the file"},
			fileFlag(),
		},
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 0, 0); err != nil {
				return err
			}
			reach := mcp.Reach{Here: in.Bool("here")}
			if in.Bool("allow-apply") && !reach.Here {
				return api.Usagef("--allow-apply is for one checkout; add --here")
			} else if in.Bool("allow-apply") {
				reach.Apply = func() (api.ApplyRequest, error) { return in.applyRequest(api.ModeUp) }
			}
			home, err := in.stored()
			if err != nil && (reach.Here || namedFile(in.Command) != "") {
				return err
			} else if err != nil {
				// Outside any project, the tools take full ids.
				home.Location = spec.Location{}
			}
			return mcp.ServeStdio(ctx, in.supervisor(), in.settings, home.Location, reach)
		}),
	}
}
