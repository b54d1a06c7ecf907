package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/spec"
)

func schemaCommand() *cli.Command {
	return &cli.Command{
		Name:  "schema",
		Usage: "print the file format as JSON Schema, for editors",
		Description: examples(
			"paddock schema > paddock.schema.json", "for completion and help in an editor",
			"paddock schema --cue", "the source, whose definitions a paddock.cue can restrict",
		),
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "cue", Usage: "print the CUE source instead"}, jsonFlag()},
		Action: printSchema,
	}
}

func printSchema(_ context.Context, cmd *cli.Command) error {
	if err := needArgs(cmd, 0, 0); err != nil {
		return err
	}
	if cmd.Bool("cue") && cmd.Bool("json") {
		return api.Usagef("give --cue or --json, not both")
	}
	if cmd.Bool("cue") {
		return printText(paddock.Schema)
	}
	schema, err := spec.JSONSchema()
	if err != nil {
		return err
	}
	return printText(string(schema) + "\n")
}
