//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/urfave/cli/v3"
	"golang.org/x/term"
)

// What a shell exits with when it cannot run, or cannot find, a command.
const (
	cannotRun exitStatus = 126
	notFound  exitStatus = 127
)

func execCommand() *cli.Command {
	return &cli.Command{
		Name: "exec", ArgsUsage: "[ID] -- COMMAND [ARG...]",
		Usage: "run a command in the environment of a resource or the project",
		Description: examples(
			"paddock exec api -- go test ./...", "with the variables of api, in its folder",
			"paddock exec -- make lint", "with the project's variables, in this folder",
		),
		Flags:         []cli.Flag{fileFlag()},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			ids, args := in.aroundDashes()
			if len(args) == 0 || len(ids) > 1 {
				return api.Usagef("usage: paddock exec %s", in.ArgsUsage)
			}
			environment, err := in.environment(ctx, ids)
			if err != nil {
				return err
			}
			in.closeClients()
			if environment.Entrance != nil {
				return enter(args, *environment.Entrance)
			}
			return become(args, environment)
		}),
	}
}

// aroundDashes returns the arguments before a "--", which the parser drops, and those after it.
func (in *invocation) aroundDashes() (before, after []string) {
	if dashes := slices.Index(os.Args, "--"); dashes >= 0 && len(os.Args)-dashes-1 <= in.NArg() {
		after = os.Args[dashes+1:]
	}
	return in.Args().Slice()[:in.NArg()-len(after)], after
}

// enter runs a command inside a container.
func enter(args []string, entrance api.Entrance) error {
	if entrance.Problem != "" {
		return errors.New(entrance.Problem)
	}
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		entrance.Args = entrance.TerminalArgs
	}
	return become(append(entrance.Args, args...), api.Environment{All: resolve.Variables(entrance.Env)})
}

// become replaces this process, so that the command has its terminal, signals and exit code.
func become(args []string, environment api.Environment) error {
	if environment.Dir != "" {
		if err := os.Chdir(environment.Dir); err != nil {
			return fmt.Errorf("cannot enter the resource's folder: %w", err)
		}
		environment.All["PWD"] = environment.Dir
	}
	// A unit that runs `paddock exec` still owns what comes of it.
	if marker, ok := os.LookupEnv(unit.MarkerVariable); ok {
		environment.All[unit.MarkerVariable] = marker
	}
	command := unit.Command{Args: args, Env: resolve.Environment{All: environment.All}.List()}
	command.Dir, _ = os.Getwd()
	program, err := command.Program()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		return notFound
	}
	fmt.Fprintf(os.Stderr, "error: cannot run %s: %v\n", args[0], syscall.Exec(program, args, command.Env))
	return cannotRun
}
