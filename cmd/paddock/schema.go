package main

import (
	"context"
	"strings"

	"github.com/paddock-run/paddock"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

func schemaCommand() *cli.Command {
	return &cli.Command{
		Name:  "schema",
		Usage: "print the file format as JSON Schema, for editors",
		Description: examples(
			"paddock schema > paddock.schema.json", "for completion and help in an editor",
			"paddock schema --cue", "the source, whose definitions a paddock.cue can restrict",
			"paddock schema --preset redis", "the keys that `uses: redis` stands for",
		),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "cue", Usage: "print the CUE source instead"},
			&cli.StringFlag{Name: "preset", Usage: "print the preset of this `NAME` instead: " + strings.Join(spec.Presets(), ", ")},
			jsonFlag(),
		},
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
	if cmd.IsSet("preset") {
		text, err := spec.Preset(cmd.String("preset"))
		if err != nil {
			return api.Usagef("%v", err)
		} else if cmd.Bool("cue") || cmd.Bool("json") {
			return api.Usagef("a preset is YAML; leave out --cue and --json")
		}
		return printText(string(text))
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
