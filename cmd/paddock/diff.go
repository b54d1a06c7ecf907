package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/file/review"
	"github.com/paddock-run/paddock/internal/supervisor/kinds"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name: "diff", ArgsUsage: "[ID...]",
		Usage: "show what `up` would do, and why",
		Description: examples(
			"paddock diff", "the file against what runs",
			"paddock diff --base main", "what this branch changes for a teammate",
			"paddock diff --base origin/main --format markdown", "the same, to post on a pull request",
		),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "compare the file with its merge base with `REF`, from the text alone"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "`FORM`: text, json or markdown"},
			&cli.BoolFlag{Name: "exit-code", Usage: "exit 1 if there are changes"},
			fileFlag(), jsonFlag(),
		},
		ShellComplete: completeIDs,
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if cmd.IsSet("base") {
				// It must work where there is no home folder, and so no settings.
				return diffBase(ctx, cmd)
			}
			return diffAction(ctx, cmd)
		},
	}
}

func diffBase(ctx context.Context, cmd *cli.Command) error {
	location, err := locate(cmd)
	if err != nil {
		return err
	}
	head, diagnostics := spec.Load(shortPath(location.File), spec.Options{Siblings: checkout.SiblingsOf(location.File)})
	if head == nil {
		return diagnostics
	}
	if cmd.String("base") == "" {
		return api.Usagef("--base is empty; name a branch or a commit")
	}
	base, err := review.ReadBase(ctx, location.File, cmd.String("base"))
	if err != nil {
		return api.Usagef("%v", err)
	}
	if len(base.Invalid) > 0 {
		first, _, _ := strings.Cut(base.Invalid.Error(), "\n")
		warn("the file at the base is invalid, so everything counts as added: " + first)
	}
	changes := review.Compare(kinds.All, base.Project, head)
	if names := cmd.Args().Slice(); len(names) > 0 {
		ids, err := head.Select(names)
		if err != nil {
			return api.Usagef("%v", err)
		}
		ids = head.WithNeeds(ids)
		changes = slices.DeleteFunc(changes, func(change review.Change) bool { return !slices.Contains(ids, change.ID) })
	}
	comment := render.Comment{Changes: changes, Before: base.Project, After: head, Against: cmd.String("base")}
	return printDiff(cmd, style().Review(changes), map[string]any{"base": base.Commit, "changes": changes}, comment)
}

func printDiff(cmd *cli.Command, text string, data any, comment render.Comment) error {
	format, err := chosenFormat(cmd, "text", "json", "markdown")
	switch {
	case err != nil:
	case format == "json":
		err = printJSON(data)
	case format == "markdown":
		err = printText(comment.Markdown())
	case len(comment.Changes) == 0:
		fmt.Fprintln(os.Stderr, "No changes.")
	default:
		err = printText(text)
	}
	return failedIf(cmd.Bool("exit-code") && len(comment.Changes) > 0, err)
}
