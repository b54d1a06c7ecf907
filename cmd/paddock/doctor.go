//go:build unix

package main

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/cli/doctor"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/spec"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:        "doctor",
		Usage:       "show what is installed, what is missing, and how to fix it",
		Description: examples("paddock doctor", "this machine and, inside a project, what would keep `up` from working"),
		Flags:       []cli.Flag{fileFlag(), jsonFlag()},
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 0, 0); err != nil {
				return err
			}
			observer := in.observer()
			checks := doctor.Machine(ctx, in.settings, observer)
			request, err := in.applyRequest(api.ModeUp)
			if diagnostics, invalid := errors.AsType[spec.Diagnostics](err); invalid {
				checks = append(checks, doctor.InvalidFile(diagnostics))
			} else if err == nil {
				checks = append(checks, doctor.Project(ctx, observer, request)...)
			} else if namedFile(in.Command) != "" {
				return err
			}
			failed := slices.ContainsFunc(checks, func(check doctor.Check) bool { return check.Status == doctor.Failed })
			if in.Bool("json") {
				return failedIf(failed, printJSON(map[string]any{"checks": checks}))
			}
			return failedIf(failed, printText(style().Checks(checks)))
		}),
	}
}
