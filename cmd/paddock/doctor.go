//go:build unix

package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/paddock-run/paddock/internal/cli/doctor"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "show what is installed, what is missing, and how to fix it",
		Description: examples("paddock doctor", "this machine and, inside a project, what would keep `up` from working",
			"paddock doctor --self-test", "prove that stopping, adopting, logs, ports and watching work here"),
		Flags: []cli.Flag{
			fileFlag(), jsonFlag(), &cli.BoolFlag{Name: "self-test", Usage: "try paddock's promises in a throwaway data directory"},
			&cli.BoolFlag{Name: doctor.DaemonFlag, Hidden: true},
		},
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 0, 0); err != nil {
				return err
			} else if in.Bool(doctor.DaemonFlag) {
				return doctor.StartDaemon()
			}
			checks, err := examine(ctx, in)
			if err != nil {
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

func examine(ctx context.Context, in *invocation) ([]doctor.Check, error) {
	if in.Bool("self-test") {
		program, err := os.Executable()
		if err != nil {
			return nil, err
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		return doctor.SelfTest(ctx, program), nil
	}
	observer := in.observer()
	checks := doctor.Machine(ctx, in.settings, observer)
	request, err := in.applyRequest(api.ModeUp)
	if diagnostics, invalid := errors.AsType[spec.Diagnostics](err); invalid {
		checks = append(checks, doctor.InvalidFile(diagnostics))
	} else if err == nil {
		checks = append(checks, doctor.Project(ctx, observer, request)...)
	} else if namedFile(in.Command) != "" {
		return nil, err
	}
	return checks, nil
}
