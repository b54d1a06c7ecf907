package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

// fileFlag is declared on each command, and not inherited, because -f means follow to `logs`.
func fileFlag() *cli.StringFlag {
	return &cli.StringFlag{
		Name: "file", Aliases: []string{"f"}, Local: true, TakesFile: true,
		Usage: "use this `FILE` instead of the nearest paddock.yaml [$PADDOCK_FILE]",
	}
}

func projectFlag() cli.Flag {
	return &cli.StringFlag{Name: "project", TakesFile: true, Usage: "use the stored state of the project at `PATH`, which may be gone"}
}

func jsonFlag() cli.Flag { return &cli.BoolFlag{Name: "json", Usage: "print JSON"} }

// examples takes pairs of a command line and what it does.
func examples(pairs ...string) string {
	// Every command's are laid out at each start, so this counts bytes, which is right for ASCII.
	width := 0
	for i := 0; i < len(pairs); i += 2 {
		width = max(width, len(pairs[i]))
	}
	var text strings.Builder
	text.WriteString("Examples:")
	for i := 0; i < len(pairs); i += 2 {
		text.WriteString("\n  " + pairs[i] + strings.Repeat(" ", width-len(pairs[i])+2) + pairs[i+1])
	}
	return text.String()
}

func needArgs(cmd *cli.Command, least, most int) error {
	if n := cmd.NArg(); n < least || most >= 0 && n > most {
		return api.Usagef("usage: %s", strings.TrimSpace(cmd.FullName()+" "+cmd.ArgsUsage))
	}
	return nil
}

var completeIDs = completeWith(func(project *spec.Project) (names []string) {
	for _, application := range project.Applications {
		names = append(names, application.Name)
	}
	for _, resource := range project.Resources {
		names = append(names, resource.ID)
	}
	return names
})

// completeWith offers names from the nearest project, or flags after a dash.
func completeWith(names func(*spec.Project) []string) cli.ShellCompleteFunc {
	return func(ctx context.Context, cmd *cli.Command) {
		if args := cmd.Args().Slice(); len(args) > 0 && strings.HasPrefix(args[len(args)-1], "-") {
			cli.DefaultCompleteWithFlags(ctx, cmd)
			return
		}
		location, err := locate(cmd)
		if err != nil {
			return
		}
		if project, _ := checkout.Load(location.File, 0); project != nil {
			for _, name := range names(project) {
				fmt.Println(name)
			}
		}
	}
}

// chosenFormat reads --format, for which --json is short.
func chosenFormat(cmd *cli.Command, allowed ...string) (string, error) {
	format := cmd.String("format")
	if cmd.Bool("json") {
		format = "json"
	}
	if !slices.Contains(allowed, format) {
		return "", api.Usagef("--format is %q; use one of %s", format, strings.Join(allowed, ", "))
	}
	return format, nil
}
