package tray

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/desktop"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// start is an `up` that the tray holds, so its end in any way releases it.
func (t *Tray) start(project api.ProjectSummary) {
	t.report("Cannot start "+project.Name, t.up(project.Location))
}

func (t *Tray) up(location spec.Location) error {
	file, diagnostics := checkout.Load(location.File, t.settings.StopGrace)
	if diagnostics.HasErrors() {
		// The lines after the first quote the file, which may hold a secret.
		first, _, _ := strings.Cut(diagnostics.Error(), "\n")
		return errors.New(first)
	}
	t.mu.Lock()
	t.held[location] = true
	t.mu.Unlock()
	accepted, err := client.Call(t.ctx, t.client, api.Apply, api.ApplyRequest{
		Selection: api.Selection{Location: location, Spec: file}, Mode: api.ModeUp, Holder: probes.Self(),
	})
	if err != nil {
		return err
	}
	// A crash has a notification of its own, and a stop was asked for.
	return t.await(t.ctx, accepted.Goal, func(state reconcile.State) bool { return state != reconcile.Crashed && state != reconcile.Stopped })
}

func (t *Tray) stop(project api.ProjectSummary) {
	t.report("Cannot stop "+project.Name, t.subtract(t.ctx, api.StopRequest{Selection: api.Selection{Location: project.Location}}))
}

func (t *Tray) subtract(ctx context.Context, request api.StopRequest) error {
	accepted, err := client.Call(ctx, t.client, api.Stop, request)
	if err != nil {
		return err
	}
	return t.await(ctx, accepted.Goal, func(reconcile.State) bool { return true })
}

// await returns the failures on the way to a goal whose state is worth telling of.
func (t *Tray) await(ctx context.Context, goal api.Goal, worthTelling func(reconcile.State) bool) error {
	last, err := client.Call(ctx, t.client, api.Follow, api.FollowRequest{Goal: goal})
	for _, failure := range api.Value(last.Outcome).Failures {
		if worthTelling(failure.State) {
			err = errors.Join(err, fmt.Errorf("%s: %s", failure.ID, failure.Reason))
		}
	}
	return err
}

// OpenDashboard opens the window, or tells the user why it cannot.
func (t *Tray) OpenDashboard() { t.open("/") }

func (t *Tray) open(path string) {
	t.report("Cannot open the dashboard", openWindow(t.ctx, t.client, path))
}

func (t *Tray) browse(url string) { t.report("Cannot open "+url, desktop.Browse(url)) }

func openWindow(ctx context.Context, supervisor *client.Client, path string) error {
	url, err := client.Call(ctx, supervisor, api.Dashboard, struct{}{})
	if err != nil {
		return err
	}
	if err := desktop.Window(url + path); err != nil {
		return fmt.Errorf("cannot open a browser: %w; open %s yourself, or set BROWSER", err, url+path)
	}
	return nil
}

func (t *Tray) copyMCP() {
	url, err := client.Call(t.ctx, t.client, api.Dashboard, struct{}{})
	if err != nil {
		t.report("Cannot copy the MCP URL", err)
		return
	}
	t.report("Cannot copy "+url+"/mcp", desktop.Copy(url+"/mcp"))
}

// report says nothing of what quitting has cut short.
func (t *Tray) report(title string, err error) {
	if err != nil && t.ctx.Err() == nil {
		t.tell(title, err.Error())
	}
}

func (t *Tray) tell(title, body string) {
	title = oneLine(title)
	log.Printf("%s: %s", title, oneLine(body))
	if err := t.session.notify(title, body); err != nil {
		log.Print("cannot show that as a notification: ", err)
	}
}
