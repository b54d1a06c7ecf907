//go:build unix

package main

import (
	"context"
	"os"
	"regexp"
	"time"

	"github.com/paddock-run/paddock/internal/cli/console"
	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/urfave/cli/v3"
)

func logsCommand() *cli.Command {
	file := fileFlag()
	file.Aliases = nil
	return &cli.Command{
		Name: "logs", ArgsUsage: "[ID...]",
		Usage: "print what resources have printed",
		Description: examples(
			"paddock logs -f api", "follow one process",
			"paddock logs --since 10m --grep 'panic|ERROR'", "search all of them",
		),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "keep printing new lines"},
			&cli.IntFlag{Name: "tail", Aliases: []string{"n"}, Value: -1, DefaultText: "all", Usage: "only the last `N` lines"},
			&cli.StringFlag{Name: "since", Usage: "only lines after `TIME`: a duration such as 10m, or 2026-01-31T09:00:00Z"},
			&cli.StringFlag{Name: "grep", Usage: "only lines that match the `REGEXP`"},
			&cli.BoolFlag{Name: "timestamps", Aliases: []string{"t"}, Usage: "put the time before each line"},
			&cli.BoolFlag{Name: "no-prefix", Usage: "leave out the id before each line"},
			file, projectFlag(), jsonFlag(),
		},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			query, err := logQuery(in.Command)
			if err != nil {
				return err
			}
			selection, err := in.lenient()
			if err != nil {
				return err
			}
			terminal := &console.Console{Client: in.observer(), JSON: in.Bool("json")}
			if query.Follow {
				terminal.Client = in.supervisor()
			}
			format := &render.LogFormat{Style: style(), Times: in.Bool("timestamps"), Bare: in.Bool("no-prefix")}
			show := func(ctx context.Context) error {
				return terminal.Logs(ctx, api.LogsRequest{Selection: selection, Query: query}, format, printText)
			}
			if query.Follow {
				return console.WhileRead(ctx, os.Stdout, show)
			}
			return show(ctx)
		}),
	}
}

func logQuery(cmd *cli.Command) (logs.Query, error) {
	query := logs.Query{Follow: cmd.Bool("follow"), Tail: cmd.Int("tail"), Match: cmd.String("grep")}
	if _, err := regexp.Compile(query.Match); err != nil {
		return query, api.Usagef("--grep takes a regular expression: %v", err)
	}
	if query.Tail < -1 {
		return query, api.Usagef("--tail is %d; give the number of lines to show", query.Tail)
	}
	since := cmd.String("since")
	if since == "" {
		return query, nil
	}
	if ago, err := time.ParseDuration(since); err == nil {
		query.Since = time.Now().Add(-ago.Abs())
		return query, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, since, time.Local); err == nil {
			query.Since = moment
			return query, nil
		}
	}
	return query, api.Usagef("--since is %q; give a duration such as 10m or 2h, or a time such as 2026-01-31T09:00:00Z", since)
}
