//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/paddock-run/paddock/internal/base/authority"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/cli/trust"
	"github.com/urfave/cli/v3"
)

func trustCommand() *cli.Command {
	return &cli.Command{
		Name:  "trust",
		Usage: "have this machine and its browsers trust the certificates of `https: true`",
		Description: examples(
			"paddock trust", "say what will change, and do it once you confirm",
			"paddock trust --remove", "undo that",
		),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "remove", Usage: "take the authority out again"},
			&cli.BoolFlag{Name: "browsers-only", Usage: "leave the system's store alone, so that no sudo is needed"},
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask before changing what this machine trusts"},
		},
		Action: action(changeTrust),
	}
}

func changeTrust(ctx context.Context, in *invocation) error {
	if err := cmp.Or(needArgs(in.Command, 0, 0), in.settings.MakeDataDir()); err != nil {
		return err
	}
	signer, err := authority.Open(in.settings.DataDir)
	if err != nil {
		return err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	request := trust.Request{Name: signer.Certificate.Subject.CommonName, File: signer.File, Home: home, Remove: in.Bool("remove")}
	steps, problems := request.InBrowsers()
	if !in.Bool("browsers-only") {
		system, problem := request.InSystem()
		steps, problems = append(system, steps...), failures.Join(problem, problems)
	}
	if len(steps) == 0 {
		fmt.Fprintln(os.Stderr, "There is nothing to change.")
		return problems
	}
	fmt.Fprintf(os.Stderr, "The authority %q, in %s, can vouch only for localhost and the names under it.\n", request.Name, signer.File)
	for _, step := range steps {
		fmt.Fprintf(os.Stderr, "  %s\n", step)
	}
	if err := in.confirm("run the commands listed above"); err != nil {
		return err
	}
	for _, step := range steps {
		problems = failures.Join(problems, step.Run(ctx))
	}
	if problems == nil {
		fmt.Fprintln(os.Stderr, "Done. Restart the browsers that are open.")
	}
	return problems
}
