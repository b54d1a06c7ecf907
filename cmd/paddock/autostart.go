//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/engine/autostart"
)

func autostartCommand() *cli.Command {
	return &cli.Command{
		Name:  "autostart",
		Usage: "start paddock, and the projects that you choose, at login",
		Description: examples(
			"paddock autostart", "what the next login will do",
			"paddock autostart enable", "start paddock at login",
			"paddock autostart add backend", "and this application with it",
		),
		Flags: []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print JSON", Local: true}},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if cmd.Args().Present() {
				return helpOrUnknown(ctx, cmd)
			}
			return thenShowAutostart(func(context.Context, *invocation, autostart.Login) error { return nil })(ctx, cmd)
		},
		Commands: []*cli.Command{{
			Name:        "enable",
			Usage:       "write the login entry for this paddock and this data directory; it starts nothing now",
			Description: examples("paddock autostart enable", "also mends a stale entry", "paddock autostart enable --method xdg", "with the desktop, not with systemd"),
			Flags:       []cli.Flag{&cli.StringFlag{Name: "method", Usage: "use this `METHOD`: systemd or xdg on Linux, launchd on macOS"}, jsonFlag()},
			Action:      thenShowAutostart(enableAutostart),
		}, {
			Name:        "disable",
			Usage:       "remove the login entry; it stops nothing now",
			Description: examples("paddock autostart disable", "the choice of projects is kept"),
			Flags:       []cli.Flag{jsonFlag()},
			Action:      thenShowAutostart(disableAutostart),
		}, {
			Name: "add", ArgsUsage: "[ID...]",
			Usage:         "bring this project up at login, with this shell's variables",
			Description:   examples("paddock autostart add", "all that the file enables", "paddock autostart add backend db", "only these, and what they need"),
			Flags:         []cli.Flag{fileFlag(), jsonFlag()},
			ShellComplete: completeIDs,
			Action:        thenShowAutostart(addToAutostart),
		}, {
			Name: "remove", ArgsUsage: "[ID...]",
			Usage:         "no longer bring this project, or these parts of it, up at login",
			Description:   examples("paddock autostart remove", "the project, and the variables kept for it", "paddock autostart remove db", "only this"),
			Flags:         []cli.Flag{fileFlag(), projectFlag(), jsonFlag()},
			ShellComplete: completeIDs,
			Action:        thenShowAutostart(removeFromAutostart),
		}, {
			Name:        "run",
			Usage:       "do what a login does: bring up what was chosen, and keep the supervisor",
			Description: examples("paddock autostart run", "Ctrl-C ends it, and stops nothing"),
			Flags:       []cli.Flag{&cli.StringFlag{Name: "data-dir", TakesFile: true, Usage: "use the data directory `DIR` [$PADDOCK_DATA_DIR]"}},
			Action:      runAutostart,
		}},
	}
}

// thenShowAutostart follows a change with what the next login will do.
func thenShowAutostart(change func(context.Context, *invocation, autostart.Login) error) cli.ActionFunc {
	return action(func(ctx context.Context, in *invocation) error {
		login, err := autostart.Find(in.settings)
		if err == nil {
			err = change(ctx, in, login)
		}
		if err != nil {
			return err
		}
		status := login.Status(ctx)
		// Both `autostart` and its subcommands have the flag.
		if slices.ContainsFunc(in.Lineage(), func(cmd *cli.Command) bool { return cmd.Bool("json") }) {
			return printJSON(status)
		}
		defer warn(status.Warnings...)
		return printText(style().Autostart(status))
	})
}

func sayVariablesAreKept(dir string) {
	fmt.Fprintf(os.Stderr, "A login lacks this shell's PATH and variables, so they are kept, secrets included, in a 0600 file in %s.\n", dir)
}

func enableAutostart(ctx context.Context, in *invocation, login autostart.Login) error {
	if err := needArgs(in.Command, 0, 0); err != nil {
		return err
	}
	if err := login.Enable(ctx, in.String("method"), callerEnvironment()); err != nil {
		return err
	}
	sayVariablesAreKept(in.settings.DataDir)
	return nil
}

func disableAutostart(ctx context.Context, in *invocation, login autostart.Login) error {
	if err := needArgs(in.Command, 0, 0); err != nil {
		return err
	}
	return login.Disable(ctx)
}

func addToAutostart(ctx context.Context, in *invocation, _ autostart.Login) error {
	selection, err := in.selection()
	if err != nil {
		return err
	}
	if _, err := client.Call(ctx, in.supervisor(), api.Remember, api.ApplyRequest{Selection: selection}); err != nil {
		return err
	}
	if err := autostart.Add(in.settings, selection, callerEnvironment()); err != nil {
		return err
	}
	sayVariablesAreKept(in.settings.ProjectDir(selection.Location.ID()))
	return nil
}

func removeFromAutostart(_ context.Context, in *invocation, _ autostart.Login) error {
	selection, err := in.stored()
	if err != nil {
		return err
	}
	return autostart.Remove(in.settings, selection)
}

// runAutostart reads no settings when it is told the data directory: they may depend on variables that Run restores.
func runAutostart(ctx context.Context, cmd *cli.Command) error {
	dataDir, err := filepath.Abs(cmd.String("data-dir"))
	if cmd.String("data-dir") == "" {
		dataDir, err = settings.FindDataDir()
	}
	if err := cmp.Or(needArgs(cmd, 0, 0), err); err != nil {
		return err
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	return autostart.Run(ctx, dataDir, callerEnvironment())
}
