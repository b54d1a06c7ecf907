//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/internal/ppd/fakeagent"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/internal/ppd/timeline"
)

func ppdAgentCommand() *cli.Command {
	return &cli.Command{
		Name:  "agent",
		Usage: "play scripted agent turns in the dev daemon, and read their timelines",
		Description: examples(
			`ppd agent run '[{"say":"hi"}]'`, "start an agent in this folder, and play a turn",
			"ppd agent send ID - < turn.json", "play another",
			"ppd agent timeline ID --plugin-rows", "see what plugins have added",
		),
		Action: helpOrUnknown,
		Commands: []*cli.Command{
			{
				Name: "run", ArgsUsage: "[SCRIPT|-]", Action: action(runAgent),
				Usage: "start an agent and play its first turn; exits 1 unless that completes",
				Flags: []cli.Flag{
					daemonNameFlag(), jsonFlag(),
					&cli.StringFlag{Name: "cwd", TakesFile: true, Usage: "work in `DIR`, and not in this folder"},
					&cli.StringFlag{Name: "workspace", Usage: "work in the open workspace `ID`"},
					&cli.StringFlag{Name: "provider", Value: fakeagent.ID, Usage: "start an agent of `PROVIDER`"},
				},
			},
			{
				Name: "send", ArgsUsage: "AGENT_ID [SCRIPT|-]", Action: action(sendToAgent),
				Usage: "play an agent's next turn; exits 1 unless that completes",
				Flags: []cli.Flag{daemonNameFlag(), jsonFlag()},
			},
			{
				Name: "timeline", ArgsUsage: "AGENT_ID", Action: action(printTimeline),
				Usage: "print what an agent has done, with the rows that plugins have added",
				Flags: []cli.Flag{
					daemonNameFlag(), jsonFlag(),
					&cli.BoolFlag{Name: "plugin-rows", Usage: "print only the plugins' rows"},
					&cli.StringFlag{Name: "kind", Usage: "print only the plugins' rows of this `KIND`"},
				},
			},
		},
	}
}

func runAgent(ctx context.Context, in *invocation) error {
	if in.IsSet("cwd") && in.IsSet("workspace") {
		return api.Usagef("a workspace has its own folder; give --cwd or --workspace, not both")
	}
	// Given no provider, Paseo starts a real agent. Given "--", it would miss the flags that follow.
	for _, flag := range []string{"provider", "workspace"} {
		if value := strings.TrimSpace(in.String(flag)); in.IsSet(flag) && (value == "" || value[0] == '-') {
			return api.Usagef("--%s needs an id, and %q is none", flag, value)
		}
	}
	dir, err := filepath.Abs(in.String("cwd"))
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder; make it, or correct --cwd", dir)
	}
	agent := fakeagent.Agent{Provider: in.String("provider"), Workspace: in.String("workspace"), Dir: dir}
	return in.playTurn(ctx, 0, func(ctx context.Context, target paseo.CLI, prompt string) (fakeagent.Turn, error) {
		return fakeagent.Run(ctx, target, agent, prompt)
	})
}

func sendToAgent(ctx context.Context, in *invocation) error {
	return in.playTurn(ctx, 1, func(ctx context.Context, target paseo.CLI, prompt string) (fakeagent.Turn, error) {
		return fakeagent.Send(ctx, target, in.Args().First(), prompt)
	})
}

// playTurn takes the prompt from the argument at a position, which is the last.
func (in *invocation) playTurn(ctx context.Context, position int, play func(context.Context, paseo.CLI, string) (fakeagent.Turn, error)) error {
	if err := needArgs(in.Command, position, position+1); err != nil {
		return err
	}
	prompt, err := in.prompt(position)
	if err != nil {
		return err
	}
	return in.withDaemon(ctx, func(ctx context.Context, record daemon.Record) error {
		turn, err := play(ctx, daemons().CLI(record), prompt)
		if err != nil {
			return err
		}
		text := fmt.Sprintf("agent %s: %s\n", turn.AgentID, turn.Status)
		if !turn.Completed() {
			text += cmp.Or(turn.Message, "see why with `ppd agent timeline "+turn.AgentID+"`") + "\n"
		}
		return failedIf(!turn.Completed(), in.printEither(turn, text))
	})
}

func (in *invocation) prompt(position int) (string, error) {
	if in.NArg() == position {
		// Any plain text makes the agent turn to .fake-agent.json.
		return "Play the next turn.", nil
	}
	prompt := in.Args().Get(position)
	if prompt == "-" {
		piped, err := io.ReadAll(io.LimitReader(os.Stdin, fakeagent.MostPrompt+1))
		if err != nil {
			return "", fmt.Errorf("cannot read the script from stdin: %w", err)
		}
		prompt = string(piped)
	}
	return prompt, fakeagent.CheckPrompt(prompt)
}

func printTimeline(ctx context.Context, in *invocation) error {
	if err := needArgs(in.Command, 1, 1); err != nil {
		return err
	}
	return in.withDaemon(ctx, func(ctx context.Context, record daemon.Record) error {
		items, err := timeline.Read(ctx, daemons().Env, record, in.Args().First())
		if err != nil {
			return err
		}
		if in.Bool("plugin-rows") || in.IsSet("kind") {
			items = timeline.PluginRows(items, in.String("kind"))
		}
		return in.printEither(items, render.Timeline(items))
	})
}
