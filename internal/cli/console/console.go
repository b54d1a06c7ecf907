// Package console carries out, at the user's terminal, the commands that take
// time: it shows their progress and answers Ctrl-C.
package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/reconcile"
)

// A Console puts results on stdout and progress on stderr.
type Console struct {
	Client *client.Client
	// Settle is how long a process with no probe is watched for an early crash.
	Settle time.Duration
	JSON   bool
}

func announce(accepted api.Accepted) {
	style := render.StyleFor(os.Stderr)
	for _, warning := range accepted.Warnings {
		fmt.Fprint(os.Stderr, style.Warning(warning))
	}
	fmt.Fprint(os.Stderr, style.Notes(accepted.Notes))
	// A first start says nothing that the progress does not.
	fmt.Fprint(os.Stderr, style.Plan(slices.DeleteFunc(slices.Clone(accepted.Changes), func(change reconcile.Change) bool {
		return len(change.Fields) == 0 && change.Action != reconcile.Stop
	})))
}

// follow passes on events, from one supervisor after another if need be.
func (c *Console) follow(ctx context.Context, request api.FollowRequest, receive func(api.Event) error) error {
	request.Settle = c.Settle
	return client.Stream(ctx, c.Client, api.Follow, &request, func(event api.Event) error {
		// Each supervisor counts its notices from zero.
		request.Notices = 0
		return receive(event)
	})
}

func (c *Console) await(ctx context.Context, goal api.Goal, progress *render.Progress) (outcome api.Outcome, err error) {
	defer progress.Rest()
	err = c.follow(ctx, api.FollowRequest{Goal: goal}, func(event api.Event) error {
		if progress.Event(event); event.Outcome != nil {
			outcome = *event.Outcome
		}
		return nil
	})
	return outcome, err
}

// AwaitUp waits for an apply, and ends with the URLs or the root causes.
func (c *Console) AwaitUp(ctx context.Context, accepted api.Accepted, selection api.Selection) (failed bool, err error) {
	announce(accepted)
	progress := render.NewProgress(os.Stderr)
	defer progress.Close()
	progress.Quiet(unchanged(accepted))
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	outcome, err := c.await(ctx, accepted.Goal, progress)
	if ctx.Err() != nil {
		return true, errors.New("stopped waiting, but the start goes on; see `paddock status`, or run `paddock down`")
	} else if err != nil {
		return true, err
	}
	if c.JSON {
		err = c.printResult(ctx, accepted, outcome, selection)
	} else if len(outcome.Resources) == 0 {
		fmt.Fprintln(os.Stderr, nothingToStart)
	} else {
		_, err = fmt.Print(render.StyleFor(os.Stdout).Summary(outcome.Resources))
	}
	fmt.Fprint(os.Stderr, render.StyleFor(os.Stderr).Failures(outcome.Failures))
	return outcome.Failed(), err
}

// BringUp applies a request and waits, for a command whose own output is to follow. It says only what changes or fails.
func (c *Console) BringUp(ctx context.Context, request api.ApplyRequest) (failed bool, err error) {
	accepted, err := c.Apply(ctx, request)
	if err != nil {
		return true, err
	}
	announce(accepted)
	progress := render.NewProgress(os.Stderr)
	defer progress.Close()
	progress.Quiet(unchanged(accepted))
	outcome, err := c.await(ctx, accepted.Goal, progress)
	fmt.Fprint(os.Stderr, render.StyleFor(os.Stderr).Failures(outcome.Failures))
	return outcome.Failed(), err
}

const nothingToStart = "Nothing to start: the file enables no resource."

func unchanged(accepted api.Accepted) []string {
	changed := map[string]bool{}
	for _, change := range accepted.Changes {
		changed[change.ID] = change.Action != reconcile.Forget
	}
	return slices.DeleteFunc(slices.Concat(accepted.Goal.Up, accepted.Goal.Down), func(id string) bool { return changed[id] })
}

// printResult prints the project's status, with what was done and what failed.
func (c *Console) printResult(ctx context.Context, accepted api.Accepted, outcome api.Outcome, selection api.Selection) error {
	selection.Names = nil
	status, err := client.Call(ctx, c.Client, api.GetStatus, selection)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		api.Status
		Changes  []reconcile.Change `json:"changes"`
		Failures []api.Failure      `json:"failures"`
		Notes    []api.Note         `json:"notes,omitempty"`
	}{status, accepted.Changes, outcome.Failures, accepted.Notes})
}

// Stop stops resources and returns once they are gone. Ctrl-C ends their grace.
func (c *Console) Stop(ctx context.Context, request api.StopRequest) (failed bool, err error) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupts)
	progress := render.NewProgress(os.Stderr)
	defer progress.Close()
	accepted, outcome, err := c.stop(ctx, request, progress, interrupts)
	if err != nil {
		return true, err
	}
	stopped := slices.DeleteFunc(outcome.Resources, func(r api.Resource) bool {
		return !slices.ContainsFunc(accepted.Changes, func(change reconcile.Change) bool { return change.ID == r.ID && change.Action == reconcile.Stop })
	})
	switch {
	case c.JSON:
		err = c.printResult(ctx, accepted, outcome, request.Selection)
	case len(stopped) == 0 && len(accepted.Unscheduled) == 0:
		fmt.Fprintln(os.Stderr, "Nothing was running.")
	default:
		if len(stopped) > 0 && progress.HasBoard() {
			fmt.Fprint(os.Stderr, render.StyleFor(os.Stderr).Summary(stopped))
		}
		for _, id := range accepted.Unscheduled {
			fmt.Fprintf(os.Stderr, "The schedule of %s is stopped.\n", id)
		}
	}
	fmt.Fprint(os.Stderr, render.StyleFor(os.Stderr).Failures(outcome.Failures))
	return outcome.Failed(), err
}

func (c *Console) stop(ctx context.Context, request api.StopRequest, progress *render.Progress, interrupts <-chan os.Signal) (api.Accepted, api.Outcome, error) {
	accepted, err := client.Call(ctx, c.Client, api.Stop, request)
	if err != nil {
		return accepted, api.Outcome{}, err
	}
	announce(api.Accepted{Warnings: accepted.Warnings})
	progress.Quiet(unchanged(accepted))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-interrupts:
			request.Force = true
			_, _ = client.Call(ctx, c.Client, api.Stop, request)
		}
	}()
	outcome, err := c.await(ctx, accepted.Goal, progress)
	return accepted, outcome, err
}
