//go:build unix

package main

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/ppd/doctor"
)

func ppdDoctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "show what is installed for plugin work; exits 1 if Paseo or git is missing",
		Flags: []cli.Flag{jsonFlag(), paseoFlag(), webDistFlag()},
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 0, 0); err != nil {
				return err
			}
			items := doctor.Machine{Env: daemons().Env, Paseo: in.String("paseo"), WebDist: in.String("web-dist")}.Examine(ctx)
			var rows [][]string
			for _, item := range items {
				rows = append(rows, []string{item.Level, item.Name, display.Foreign(item.Detail)})
			}
			var text strings.Builder
			display.Table(&text, rows)
			missing := slices.ContainsFunc(items, func(item doctor.Item) bool { return item.Level == doctor.Missing })
			return failedIf(missing, in.printEither(items, text.String()))
		}),
	}
}
