// Command paddock runs what a paddock.yaml declares.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/hbollon/go-edlib"
	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/version"
	"github.com/paddock-run/paddock/spec"
)

func main() {
	postponeCollection()
	os.Exit(run())
}

// An exitStatus ends the program with nothing more to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// failedIf is for a failure that has been shown already.
func failedIf(failed bool, err error) error {
	if err == nil && failed {
		return exitStatus(api.Failed)
	}
	return err
}

func exitCode(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if diagnostics, ok := errors.AsType[spec.Diagnostics](err); ok {
		fmt.Fprintln(os.Stderr, diagnostics.Error())
		return api.Usage
	}
	failure := api.Classify(err)
	label := "error"
	if _, fromLibrary := errors.AsType[cli.ExitCoder](err); fromLibrary {
		failure.Code = api.Usage
	} else if failure.Code == api.Refused {
		label = "refused"
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", label, failure.Message)
	return failure.Code
}

func rootCommand() *cli.Command {
	return withGroupedHelp(&cli.Command{
		Name:  "paddock",
		Usage: "run the processes and databases that a paddock.yaml declares",
		Description: examples(
			"paddock init", "write a paddock.yaml from what this folder has",
			"paddock up", "start everything, stream its logs, stop it on Ctrl-C",
			"paddock up -d", "start everything and return once it is ready",
			"paddock diff", "show what `up` would do, and why",
			"paddock check --spec", "validate the file and run nothing",
		),
		Flags:    []cli.Flag{fileFlag()},
		Commands: commands(),
		Action:   helpOrUnknown,
	})
}

// asProgram adds what the outermost command has.
func asProgram(root *cli.Command) *cli.Command {
	root.Version, root.EnableShellCompletion = version.Build().Version, true
	root.ConfigureShellCompletionCommand = func(completion *cli.Command) { completion.Hidden = false }
	root.ExitErrHandler = func(context.Context, *cli.Command, error) {}
	root.Commands = append(root.Commands, manCommand())
	_ = root.Walk(func(cmd *cli.Command) error {
		cmd.HideHelpCommand = cmd != root
		cmd.OnUsageError = func(_ context.Context, cmd *cli.Command, err error, _ bool) error {
			return api.Usagef("%v; see `%s --help`", err, cmd.FullName())
		}
		return nil
	})
	return root
}

func helpOrUnknown(_ context.Context, cmd *cli.Command) error {
	switch {
	case cmd.Args().Present():
		return unknownCommand(cmd, cmd.Args().First())
	case cmd == cmd.Root():
		return cli.ShowRootCommandHelp(cmd)
	default:
		return cli.ShowSubcommandHelp(cmd)
	}
}

// unknownCommand passes the library's guess on only if it is near, since the library always has one, be it `drop`.
func unknownCommand(parent *cli.Command, typed string) error {
	guess, word := cli.SuggestCommand(parent.Commands, typed), strings.ToLower(typed)
	if guess != "" && (strings.HasPrefix(guess, word) || edlib.OSADamerauLevenshteinDistance(word, guess) <= max(len(word)/3, 1)) {
		return api.Usagef("%q is not a command; did you mean %q? See `%s --help`", typed, guess, parent.FullName())
	}
	return api.Usagef("%q is not a command; `%s --help` lists them", typed, parent.FullName())
}
