package autostart

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/runtime/unit"
)

func logFile(dataDir string) string { return filepath.Join(dataDir, "run", "autostart.log") }

// Run is what a login runs, with that login's variables. It brings up what was chosen, and keeps a supervisor
// until ctx ends. It is a client like any other, so its end stops nothing and an upgrade replaces the supervisor.
func Run(ctx context.Context, dataDir string, session map[string]string) error {
	file, err := os.OpenFile(logFile(dataDir), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("cannot use the data directory: %w; run `paddock autostart enable` again", err)
	}
	defer file.Close()
	report := log.New(io.MultiWriter(file, os.Stderr), "", log.LstdFlags)
	if err := run(ctx, dataDir, session, report); err != nil && ctx.Err() == nil {
		_, _ = fmt.Fprintln(file, "error:", err)
		return err
	}
	return nil
}

func run(ctx context.Context, dataDir string, session map[string]string, report *log.Logger) error {
	warn := func(text string) { report.Println("warning:", text) }
	if err := restoreEnvironment(dataDir); err != nil {
		warn(err.Error())
	}
	config, err := settings.Load()
	if err != nil {
		return err
	}
	supervisor := client.Starting(config, warn)
	defer supervisor.Close()
	chosen, problems := choices(config)
	for _, problem := range problems {
		warn(problem.Error())
	}
	ctx, cancel := context.WithCancel(ctx)
	var starts sync.WaitGroup
	for _, c := range chosen {
		starts.Go(func() { c.bringUp(ctx, config, supervisor, session, report) })
	}
	go func() {
		starts.Wait()
		debug.FreeOSMemory()
	}()
	err = supervisor.Keep(ctx)
	cancel()
	starts.Wait()
	return err
}

// bringUp is `up -d` for one project.
func (c choice) bringUp(ctx context.Context, config settings.Settings, supervisor *client.Client, session map[string]string, report *log.Logger) {
	say := func(text string) { report.Printf("%s: %s", c.Location.Path, text) }
	selections, problems := c.selections(config)
	for _, problem := range problems {
		report.Println("warning:", problem)
	}
	var goals []api.Goal
	for _, selection := range selections {
		request := api.ApplyRequest{Selection: selection, Mode: api.ModeUp, Caller: overlaid(session, c.Environment), Inherit: unit.Inheritance(), StopGrace: config.StopGrace}
		accepted, err := client.Call(ctx, supervisor, api.Apply, request)
		if err != nil {
			say(err.Error())
			continue
		}
		for _, warning := range accepted.Warnings {
			say(warning)
		}
		goals = append(goals, accepted.Goal)
	}
	for _, goal := range goals {
		err := client.Stream(ctx, supervisor, api.Follow, &api.FollowRequest{Goal: goal, Settle: config.StartSettle}, func(event api.Event) error {
			if event.Outcome != nil {
				for _, resource := range event.Outcome.Resources {
					say(describe(resource))
				}
			}
			return nil
		})
		if err != nil && ctx.Err() == nil {
			say(err.Error())
		}
	}
}

func describe(resource api.Resource) string {
	if resource.Reason == nil {
		return fmt.Sprintf("%s is %s", resource.ID, resource.State)
	}
	return fmt.Sprintf("%s is %s: %s", resource.ID, resource.State, *resource.Reason)
}
