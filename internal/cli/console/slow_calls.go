package console

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/reconcile"
)

// This file has the calls that send nothing until they end, and says what they wait for.

// WaitingFor says what a call waits for, unless done is called within a few seconds.
func WaitingFor(what string) (done func()) {
	const patience = 5 * time.Second
	timer := time.AfterFunc(patience, func() { fmt.Fprintln(os.Stderr, "Waiting for "+what+".") })
	return func() { timer.Stop() }
}

// Apply changes what is wanted, and returns before anything has started.
func (c *Console) Apply(ctx context.Context, request api.ApplyRequest) (api.Accepted, error) {
	defer WaitingFor("the supervisor to plan: it reads env files and inputs, runs the programs under `requires`, and asks running databases")()
	return client.Call(ctx, c.Client, api.Apply, request)
}

// CallThatStops makes a call that stops resources in any project, and meanwhile shows those that are slow to stop.
func CallThatStops[Request, Reply any](ctx context.Context, supervisor *client.Client, method api.Method[Request, Reply], request Request) (Reply, error) {
	showing, stopShowing := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		showStopping(showing, supervisor)
	}()
	reply, err := client.Call(ctx, supervisor, method, request)
	stopShowing()
	<-ended
	return reply, err
}

// showStopping polls, since events are followed one project at a time.
func showStopping(ctx context.Context, supervisor *client.Client) {
	const pace = 500 * time.Millisecond
	progress := render.NewProgress(os.Stderr)
	defer progress.Close()
	shown := map[string]bool{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pace):
		}
		// A failure here is also that of the call, which reports it.
		projects, _ := client.Call(ctx, supervisor, api.StatusAll, struct{}{})
		var event api.Event
		for _, status := range projects {
			for _, resource := range status.Resources {
				resource.ID += " in " + display.Inert(status.Project.Path)
				if resource.State == reconcile.Stopping || shown[resource.ID] {
					shown[resource.ID] = true
					event.Resources = append(event.Resources, resource)
				}
			}
		}
		progress.Event(event)
	}
}
