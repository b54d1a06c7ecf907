//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

func ppdCommand() *cli.Command {
	return &cli.Command{
		Name:  "ppd",
		Usage: "test, check and publish Paseo plugins, away from your real Paseo",
		Description: examples(
			"ppd daemon up --workspace .", "start an isolated Paseo daemon",
			"ppd dev", "install the plugin here, and reload it on each change",
			"ppd daemon down", "stop the daemon and remove its home",
		),
		Action: helpOrUnknown,
		Commands: []*cli.Command{
			ppdCreateCommand(),
			ppdDaemonCommand(),
			ppdInstallCommand(),
			ppdDevCommand(),
			ppdCheckCommand(),
			ppdAgentCommand(),
			ppdSkillCommand(),
			ppdPaseoCommand(),
			ppdRegistryCommand(),
			ppdReleaseCommand(),
			ppdWebCommand(),
			ppdAndroidCommand(),
			ppdDoctorCommand(),
		},
	}
}

// ppdExitCode keeps to ppd's codes, where wrong usage is a failure like any other.
func ppdExitCode(err error) int {
	code := exitCode(err)
	if _, isChilds := errors.AsType[exitStatus](err); code == api.Usage && !isChilds {
		return api.Failed
	}
	return code
}

func daemonNameFlag() cli.Flag {
	return &cli.StringFlag{Name: "name", Usage: `use the dev daemon ` + "`NAME`" + `; by default the project's only one, else "default" [$` + daemon.NameVariable + "]"}
}

// givenPort reads --port through the guard. It is 0 without the flag.
func (in *invocation) givenPort() (int, error) {
	if !in.IsSet("port") {
		return 0, nil
	}
	return guard.ParsePort(in.String("port"))
}

func daemons() daemon.Store { return daemon.Store{Env: guard.Env(callerEnvironment())} }

// A namedDaemon is the one that a command means, which may not be running.
type namedDaemon struct {
	name string
	// declared selects it in its project. It has no names for a daemon that is in no file.
	declared api.Selection
}

func (in *invocation) namedDaemon() (namedDaemon, error) {
	name := cmp.Or(in.String("name"), os.Getenv(daemon.NameVariable))
	location, err := locate(in.Command)
	if err != nil {
		return namedDaemon{name: cmp.Or(name, "default")}, nil
	}
	location = in.identify(location)
	project, diagnostics := in.load(location)
	var ids []string
	if project != nil {
		for _, resource := range project.Resources {
			if resource.Kind == spec.KindDevDaemon {
				ids = append(ids, resource.ID)
			}
		}
	} else {
		// With a broken file, what runs can still be reached.
		for _, recorded := range daemons().Names() {
			if id, ok := strings.CutPrefix(recorded, daemon.DeclaredName(location.ID(), "")); ok {
				ids = append(ids, id)
			}
		}
		if len(ids) == 0 && name == "" {
			return namedDaemon{}, diagnostics
		}
	}
	id := strings.TrimPrefix(name, daemon.DeclaredName(location.ID(), ""))
	switch {
	case name == "" && len(ids) > 1:
		return namedDaemon{}, fmt.Errorf("this project has several dev daemons; choose one with --name: %s", strings.Join(ids, ", "))
	case name == "" && len(ids) == 1:
		id = ids[0]
	case !slices.Contains(ids, id):
		return namedDaemon{name: cmp.Or(name, "default")}, nil
	}
	return namedDaemon{daemon.DeclaredName(location.ID(), id), api.Selection{Location: location, Spec: project, Names: []string{id}}}, nil
}

// runningDaemon is the daemon that a command means, once it is known to be safe to talk to.
func (in *invocation) runningDaemon() (daemon.Record, error) {
	named, err := in.namedDaemon()
	if err != nil {
		return daemon.Record{}, err
	}
	return daemons().Running(named.name)
}

// withDaemon does work on the running daemon. Ctrl-C must end its context, as it does not reach the process group of Paseo's CLI.
func (in *invocation) withDaemon(ctx context.Context, work func(context.Context, daemon.Record) error) error {
	record, err := in.runningDaemon()
	if err != nil {
		return err
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	if err = work(ctx, record); errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	}
	return err
}

func ppdPaseoCommand() *cli.Command {
	return &cli.Command{
		Name: "paseo", ArgsUsage: "-- ARG...",
		Usage:       "run the Paseo CLI against the dev daemon",
		Description: examples("ppd paseo -- plugin logs hello", "--home, --host and changes to the daemon's settings are refused"),
		Flags:       []cli.Flag{daemonNameFlag()},
		// All from the first argument on is Paseo's.
		StopOnNthArg: new(1),
		Action: action(func(_ context.Context, in *invocation) error {
			args := in.Args().Slice()
			if _, err := guard.Pinned(args, ""); err != nil || len(args) == 0 {
				return cmp.Or(err, needArgs(in.Command, 1, -1))
			}
			if err := guard.KeepsConfig(args); err != nil {
				return err
			}
			record, err := in.runningDaemon()
			var cmd *exec.Cmd
			if err == nil {
				cmd, err = daemons().CLI(record).Command(args...)
			}
			if err != nil {
				return err
			}
			return fmt.Errorf("cannot run %s: %w", cmd.Path, syscall.Exec(cmd.Path, cmd.Args, cmd.Env))
		}),
	}
}
