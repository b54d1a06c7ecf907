package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/file/importer"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

func initCommand() *cli.Command {
	output := fileFlag()
	output.Usage = "write this `FILE` instead of paddock.yaml [$PADDOCK_FILE]"
	return &cli.Command{
		Name:  "init",
		Usage: "write a paddock.yaml from a compose file, Procfile, process-compose file or package.json",
		Description: examples(
			"paddock init", "convert what is in this folder, or write a starter",
			"paddock init --from ops/Procfile.local", "convert this file",
			"paddock init --stdout", "print the result and write nothing",
		),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "from", TakesFile: true, Usage: "convert this `FILE`, whatever it is called"},
			&cli.BoolFlag{Name: "containers", Usage: "keep every service of a compose file a container, PostgreSQL and Redis too"},
			&cli.BoolFlag{Name: "stdout", Usage: "print the file instead of writing it"},
			&cli.BoolFlag{Name: "force", Usage: "overwrite a file that exists"},
			output,
		},
		Action: runInit,
	}
}

const worktreesKey = `
# Each git worktree gets ports of its own, and the main checkout's ignored env files and data.
worktrees: {}
`

func runInit(_ context.Context, cmd *cli.Command) error {
	if cmd.Args().Present() {
		return api.Usagef("`paddock init` takes no arguments; name a file to convert with --from")
	}
	output := importer.Destination(namedFile(cmd))
	refusal := api.Refusef("%s exists; overwrite it with --force, or print the new one with --stdout", output)
	if _, err := os.Lstat(output); err == nil && !cmd.Bool("force") && !cmd.Bool("stdout") {
		return refusal
	}
	sources := initSources(cmd.String("from"), filepath.Dir(output))
	if slices.ContainsFunc(sources, func(source string) bool { return importer.SameFile(source, output) }) && !cmd.Bool("stdout") {
		return api.Refusef("%s is the file to convert; name another to write with --file", output)
	}
	result, err := importer.Convert(sources, importer.Options{OutputDir: filepath.Dir(output), KeepContainers: cmd.Bool("containers")})
	if err != nil {
		return api.Usagef("%v", err)
	}
	for _, note := range result.Notes {
		warn(note.String())
	}
	if dir := spec.LocationOf(filepath.Dir(output)).Dir; checkout.Of(dir).Root != "" {
		result.Text = append(result.Text, worktreesKey...)
	}
	if cmd.Bool("stdout") {
		return printText(string(result.Text))
	}
	if err := result.Save(output, cmd.Bool("force")); errors.Is(err, fs.ErrExist) {
		return refusal
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", output, err)
	}
	if len(sources) == 0 {
		fmt.Fprintf(os.Stderr, "Found nothing to convert, so %s is a starter. Edit it, then run `paddock up`.\n", output)
	} else {
		fmt.Fprintf(os.Stderr, "Wrote %s from %s. Read it, then run `paddock up`.\n", output, strings.Join(sources, " and "))
	}
	return nil
}

// initSources is empty when there is nothing to convert.
func initSources(named, outputDir string) []string {
	if named != "" {
		return []string{named}
	}
	chosen, others := importer.Find(".")
	if len(chosen) == 0 {
		chosen, others = importer.Find(outputDir)
	}
	for _, other := range others {
		fmt.Fprintf(os.Stderr, "Using %s; for %s, add --from %[2]s.\n", strings.Join(chosen, " and "), other)
	}
	return chosen
}
