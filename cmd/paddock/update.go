//go:build unix

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/cli/selfupdate"
	"github.com/paddock-run/paddock/internal/core/api"
)

func updateCommand() *cli.Command {
	return &cli.Command{
		Name:  "update",
		Usage: "replace this binary with the latest signed release",
		Description: examples(
			"paddock update", "download, verify and install it; what is running carries on",
			"paddock update --check", "only say whether there is a newer one",
		),
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "check", Usage: "say whether there is a newer release, and change nothing"}, jsonFlag()},
		Action: action(updateBinary),
	}
}

func updateBinary(ctx context.Context, in *invocation) error {
	if err := needArgs(in.Command, 0, 0); err != nil {
		return err
	}
	updater, err := selfupdate.New(ctx, in.settings.UpdateURL)
	if err != nil {
		return err
	}
	remedy := "run `paddock update`"
	if manager := updater.Manager; manager != nil {
		remedy = manager.Remedy
		if !in.Bool("check") {
			return api.Refusef("%s belongs to %s, so paddock does not replace it; %s", updater.Path, manager.Name, remedy)
		}
	}
	offer, err := updater.Check(ctx)
	if err != nil {
		return err
	}
	report := offer.Report
	switch {
	case report.Current == report.Latest:
		return in.printEither(report, fmt.Sprintf("paddock %s is the latest release.\n", report.Current))
	case !report.Available:
		return in.printEither(report, fmt.Sprintf("paddock %s is newer than the latest release, %s, and stays.\n", report.Current, report.Latest))
	case in.Bool("check"):
		return in.printEither(report, fmt.Sprintf("paddock %s is out, and this is %s; %s\n", report.Latest, report.Current, remedy))
	}
	if !in.Bool("json") {
		fmt.Fprintf(os.Stderr, "Downloading paddock %s (%s).\n", report.Latest, humanize.IBytes(uint64(offer.Size())))
	}
	if err := updater.Install(ctx, offer); err != nil {
		return err
	}
	report.Updated = true
	return in.printEither(report, fmt.Sprintf("Updated %s from %s to %s. Anything that was running carries on.\n", report.Path, report.Current, report.Latest))
}
