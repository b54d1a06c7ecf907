//go:build unix

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/cli/console"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/internal/ppd/install"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/spec"
)

func ppdDaemonCommand() *cli.Command {
	return &cli.Command{
		Name: "daemon", Usage: "start, stop and show an isolated Paseo daemon", Action: helpOrUnknown,
		Commands: []*cli.Command{
			{
				Name: "up", Usage: "start a dev daemon in a fresh home, and return once it is ready",
				Description: examples("ppd daemon up --workspace .", "with this folder open", "ppd daemon up --fake-agent", "with a scripted agent that needs no account"),
				Flags: []cli.Flag{
					daemonNameFlag(), jsonFlag(), paseoFlag(), webDistFlag(),
					&cli.StringFlag{Name: "workspace", TakesFile: true, Usage: "open the folder `DIR` as a workspace, making it if need be"},
					&cli.StringFlag{Name: "port", Usage: "listen on `PORT`, and not on a free one from 7800 to 7899"},
					&cli.BoolFlag{Name: "fake-agent", Usage: "install the scripted agent"},
					&cli.BoolFlag{Name: "caffeinate", Usage: "keep a Mac awake while it runs"},
					keepHomeFlag(),
				},
				Action: daemonAction(daemonUp),
			},
			{
				Name: "down", Usage: "stop the dev daemon, and remove its home",
				Flags: []cli.Flag{daemonNameFlag(), keepHomeFlag()}, Action: daemonAction(daemonDown),
			},
			{
				Name: "status", Usage: "show the dev daemon and its plugins; exits 1 unless it runs",
				Flags: []cli.Flag{daemonNameFlag(), jsonFlag()}, Action: daemonAction(daemonStatus),
			},
		},
	}
}

func paseoFlag() cli.Flag {
	return &cli.StringFlag{Name: "paseo", TakesFile: true, Usage: "use the Paseo CLI at `PATH` [$PASEO_BIN]"}
}

func webDistFlag() cli.Flag {
	return &cli.StringFlag{Name: "web-dist", TakesFile: true, Usage: "serve the build of the web UI in `DIR` [$PASEO_WEB_UI_DIST_DIR]"}
}

func keepHomeFlag() cli.Flag {
	return &cli.BoolFlag{Name: "keep-home", Usage: "leave its home when it stops, to look into"}
}

func daemonAction(run func(context.Context, *invocation, namedDaemon) error) cli.ActionFunc {
	return action(func(ctx context.Context, in *invocation) error {
		// A refusal comes before any other complaint.
		if _, err := in.givenPort(); err != nil {
			return err
		}
		named, err := in.namedDaemon()
		if err = cmp.Or(needArgs(in.Command, 0, 0), err); err != nil {
			return err
		}
		return run(ctx, in, named)
	})
}

func daemonUp(ctx context.Context, in *invocation, named namedDaemon) error {
	workspace, _ := filepath.Abs(in.String("workspace"))
	if err := os.MkdirAll(workspace, 0o755); err != nil {
		return fmt.Errorf("cannot make the workspace: %w", err)
	}
	start := in.startDaemon
	if len(named.declared.Names) > 0 {
		start = in.startDeclaredDaemon
	}
	before, _ := daemons().Running(named.name)
	record, err := start(ctx, named)
	if err != nil {
		return err
	}
	store, out := daemons(), os.Stdout
	if in.Bool("json") {
		out = os.Stderr
	}
	if in.Bool("keep-home") && !record.KeepHome {
		record.KeepHome = true
		if err := store.Save(record); err != nil {
			return err
		}
	}
	if in.Bool("caffeinate") && record.CaffeinatePID == 0 {
		if record, err = store.Caffeinate(record); err != nil {
			warn(err.Error())
		}
	}
	state := "up"
	if before.PID == record.PID {
		state = "already up"
	}
	fmt.Fprint(out, describeDaemon(record, state))
	if note := paseo.VersionNote(record.Version()); note != "" {
		fmt.Fprintln(out, "note:", note)
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	if in.IsSet("workspace") {
		created, err := store.CLI(record).OpenWorkspace(ctx, workspace)
		if err != nil {
			return fmt.Errorf("the daemon is up, but has no workspace: %w", err)
		}
		if created {
			fmt.Fprintln(out, "workspace created for", workspace)
		} else {
			fmt.Fprintln(out, "workspace exists for", workspace)
		}
	}
	if in.Bool("fake-agent") {
		result, err := install.FakeAgent(ctx, store.CLI(record))
		if err != nil || !result.OK() {
			return fmt.Errorf("the daemon is up, but has no fake agent: %w", cmp.Or(err, errors.New(result.String())))
		}
		fmt.Fprintln(out, result)
	}
	return in.printEither(record, "")
}

func (in *invocation) startDaemon(ctx context.Context, named namedDaemon) (daemon.Record, error) {
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	store := daemons()
	port, _ := in.givenPort() // daemonAction has refused a bad one.
	record, started, err := store.Start(ctx, daemon.Record{Name: named.name, Port: port, PaseoBin: in.String("paseo"), WebDist: api.OrNil(in.String("web-dist"))})
	if err == nil && port != 0 && record.Port != port {
		return record, fmt.Errorf("the dev daemon %q is up on port %d already; stop it first, or give this one another --name", record.Name, record.Port)
	} else if err != nil {
		return record, err
	}
	if err = record.AwaitReady(ctx); err != nil && started {
		record.KeepHome = in.Bool("keep-home")
		_, stopErr := store.Stop(context.WithoutCancel(ctx), record)
		err = errors.Join(err, stopErr)
	}
	return record, err
}

func (in *invocation) startDeclaredDaemon(ctx context.Context, named namedDaemon) (daemon.Record, error) {
	request, err := in.applyRequest(api.ModeUp)
	if err != nil {
		return daemon.Record{}, err
	} else if in.IsSet("port") {
		return daemon.Record{}, fmt.Errorf("%s declares the dev daemon %q, so set its port there, or start another with --name", shortPath(request.Location.File), named.declared.Names[0])
	}
	request.Names = named.declared.Names
	for flag, variable := range map[string]string{"paseo": "PASEO_BIN", "web-dist": "PASEO_WEB_UI_DIST_DIR"} {
		if in.IsSet(flag) {
			request.Caller[variable], _ = filepath.Abs(in.String(flag))
		}
	}
	terminal := console.Steps{Console: in.console()}
	accepted, err := client.Call(ctx, terminal.Client, api.Apply, request)
	var outcome api.Outcome
	if err == nil {
		outcome, err = terminal.Await(ctx, accepted)
	}
	if err = failedIf(len(outcome.Failures) > 0, err); err != nil {
		return daemon.Record{}, err
	}
	return daemons().Running(named.name)
}

func daemonDown(ctx context.Context, in *invocation, named namedDaemon) error {
	store := daemons()
	record, err := store.Load(named.name)
	if err != nil {
		return err
	} else if record == nil {
		fmt.Printf("no dev daemon %q\n", named.name)
		return in.unwant(ctx, named.declared)
	}
	if in.Bool("keep-home") {
		record.KeepHome = true
		if err := store.Save(*record); err != nil {
			return err
		}
	}
	wasLive := record.Live()
	// A declared one would only be started again.
	if record.Project != "" {
		if err := in.unwant(ctx, api.Selection{Location: spec.LocationOf(record.Project), Names: []string{record.ID}}); err != nil {
			return err
		}
	}
	stopped, err := store.Stop(ctx, *record)
	switch {
	case wasLive || stopped.WasRunning:
		fmt.Printf("stopped dev daemon %q (pid %d)\n", cmp.Or(record.ID, record.Name), record.PID)
	case stopped.Stranger:
		fmt.Printf("pid %d is alive but is not this dev daemon; not signalling it\n", record.PID)
	default:
		fmt.Printf("dev daemon %q was not running\n", cmp.Or(record.ID, record.Name))
	}
	if err != nil {
		return err
	}
	if record.KeepHome {
		fmt.Println("kept", record.Home)
	} else {
		fmt.Println("removed", record.Home)
	}
	return nil
}

// unwant is `paddock stop` with nothing printed, for a project that has been up.
func (in *invocation) unwant(ctx context.Context, selection api.Selection) error {
	if len(selection.Names) == 0 || !in.settings.HasProject(selection.Location.ID()) {
		return nil
	}
	supervisor := in.supervisor()
	accepted, err := client.Call(ctx, supervisor, api.Stop, api.StopRequest{Selection: selection})
	if err == nil {
		_, err = client.Call(ctx, supervisor, api.Follow, api.FollowRequest{Goal: accepted.Goal})
	}
	return err
}

func daemonStatus(ctx context.Context, in *invocation, named namedDaemon) error {
	record, err := daemons().Load(named.name)
	if err != nil {
		return err
	} else if record == nil {
		return failedIf(true, in.printEither(nil, fmt.Sprintf("no dev daemon %q\n", named.name)))
	}
	ctx, stop := untilInterrupted(ctx)
	defer stop()
	live := record.Live()
	answers, plugins := live && record.Answers(ctx), []json.RawMessage{}
	text := describeDaemon(*record, "not running")
	if answers {
		if plugins, err = paseo.Plugins[json.RawMessage](ctx, daemons().CLI(*record)); err != nil {
			return err
		}
		text = describeDaemon(*record, "running")
	} else if live {
		text = describeDaemon(*record, "running, but not answering")
	}
	for _, item := range plugins {
		var plugin paseo.Plugin
		_ = json.Unmarshal(item, &plugin)
		text += fmt.Sprintf("  plugin %s: %s %s\n", plugin.ID, plugin.Status, cmp.Or(plugin.Error, plugin.Path))
	}
	return failedIf(!live, in.printEither(map[string]any{"record": record, "live": live, "http": answers, "plugins": plugins}, text))
}

func describeDaemon(r daemon.Record, state string) string {
	return fmt.Sprintf("dev daemon %q %s\n  url:   %s\n  home:  %s\n  pid:   %d\n  paseo: %s\n", cmp.Or(r.ID, r.Name), state, r.URL, r.Home, r.PID, cmp.Or(r.Version(), "unknown"))
}
