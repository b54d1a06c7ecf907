package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/version"
)

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "print the version",
		Description: examples("paddock version --json", "for a program"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: func(_ context.Context, cmd *cli.Command) error {
			release := version.Build().Version
			if cmd.Bool("json") {
				return printJSON(map[string]string{"version": release, "go": runtime.Version(), "os": runtime.GOOS, "arch": runtime.GOARCH})
			}
			return printText(fmt.Sprintf("paddock %s (%s, %s/%s)\n", release, runtime.Version(), runtime.GOOS, runtime.GOARCH))
		},
	}
}
