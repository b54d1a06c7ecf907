package console

import (
	"context"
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
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/spec"
	"golang.org/x/term"
)

const (
	// lastLinesLimit bounds the wait for logs after Ctrl-C, since their reader may be stuck.
	lastLinesLimit = 2 * time.Second
	// A wrapper such as npm passes on the Ctrl-C that the terminal has already
	// delivered. A second one within this time is that echo, and does not force.
	echoTime = 100 * time.Millisecond
)

var (
	errIdle   = errors.New("nothing is left to follow")
	errFailed = errors.New("what was asked for has failed")
)

// A foreground is one `paddock up` that holds what it started.
type foreground struct {
	*Console
	request  api.ApplyRequest
	progress *render.Progress
	outcomes int
	failed   bool
	// unattended is true with no terminal, where nobody may be there to mend a failure.
	unattended bool
}

// Foreground applies the file and streams logs until Ctrl-C, or until nothing
// runs any more. It then stops what it alone was holding.
func (c *Console) Foreground(ctx context.Context, request api.ApplyRequest) (failed bool, err error) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	// Under nohup a hang-up is meant to be ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(interrupts, syscall.SIGHUP)
	}
	request.Holder, request.Watch = probes.Self(), true
	accepted, err := c.applyUnlessInterrupted(ctx, request)
	if err != nil {
		return true, err
	}
	announce(accepted)
	f := &foreground{Console: c, request: request, progress: render.NewProgress(os.Stderr)}
	f.unattended = !term.IsTerminal(int(os.Stderr.Fd()))
	defer f.progress.Close()
	f.progress.Quiet(unchanged(accepted))
	finishLogs := f.streamLogs(ctx, accepted)

	following, stopFollowing := context.WithCancel(ctx)
	defer stopFollowing()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = c.follow(following, api.FollowRequest{Goal: accepted.Goal, Holder: request.Holder}, f.event)
	}()
	select {
	case <-ended:
		switch {
		case errors.Is(err, errFailed):
			f.progress.Resume()
			_, err = f.letGo(ctx, interrupts)
		case errors.Is(err, errIdle):
			_, err = client.Call(ctx, c.Client, api.Stop, f.release())
		default:
			return true, err
		}
		select {
		case <-finishLogs():
		case <-interrupts:
		}
		return f.failed, err
	case <-interrupts:
		stopFollowing()
		<-ended
		failed, err = f.interrupted(ctx, interrupts)
		select {
		case <-finishLogs():
		case <-time.After(lastLinesLimit):
		}
		return failed || f.failed && f.unattended, err
	}
}

// applyUnlessInterrupted lets Ctrl-C end a slow plan. If the apply was committed
// all the same, the end of this process releases what it holds.
func (c *Console) applyUnlessInterrupted(ctx context.Context, request api.ApplyRequest) (api.Accepted, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	accepted, err := c.Apply(ctx, request)
	if err != nil && ctx.Err() != nil {
		return accepted, errors.New("interrupted before the file was applied")
	}
	return accepted, err
}

func (f *foreground) release() api.StopRequest {
	return api.StopRequest{Selection: api.Selection{Location: f.request.Location}, Holder: f.request.Holder}
}

func (f *foreground) interrupted(ctx context.Context, interrupts <-chan os.Signal) (failed bool, err error) {
	f.progress.Rest()
	text := "Stopping; press Ctrl-C again to kill.\n"
	if f.progress.HasBoard() {
		// Over the ^C that the terminal has echoed.
		text = "\r" + text
	}
	f.progress.Print(os.Stderr, text)
	f.progress.Resume()
	deliberate, first := make(chan os.Signal, 1), time.Now()
	go func() {
		for received := range interrupts {
			if received != syscall.SIGHUP && time.Since(first) > echoTime {
				deliberate <- received
				return
			}
		}
	}()
	return f.letGo(ctx, deliberate)
}

// letGo stops what it alone was holding, and says what runs on. A signal on force ends the grace.
func (f *foreground) letGo(ctx context.Context, force <-chan os.Signal) (failed bool, err error) {
	accepted, outcome, err := f.stop(ctx, f.release(), f.progress, force)
	style := render.StyleFor(os.Stderr)
	if f.progress.HasBoard() {
		stopped := slices.DeleteFunc(outcome.Resources, func(r api.Resource) bool { return r.State == reconcile.Done })
		f.progress.Print(os.Stderr, style.Summary(stopped))
	}
	f.progress.Print(os.Stderr, style.Failures(outcome.Failures))
	for _, line := range accepted.Left {
		f.progress.Print(os.Stderr, line+"\n")
	}
	return outcome.Failed(), err
}

func (f *foreground) event(event api.Event) error {
	f.progress.Event(event)
	outcome := event.Outcome
	if outcome == nil {
		return nil
	}
	f.progress.Rest()
	f.outcomes++
	f.failed = outcome.Failed()
	style := render.StyleFor(os.Stderr)
	switch {
	case len(outcome.Resources) == 0 && f.outcomes == 1:
		f.progress.Print(os.Stderr, nothingToStart+"\n")
	case f.outcomes == 1 || !f.failed && slices.ContainsFunc(outcome.Resources, func(r api.Resource) bool { return r.State == reconcile.Ready }):
		f.progress.Print(os.Stderr, "\n"+style.Summary(outcome.Resources)+"\n")
	}
	f.progress.Print(os.Stderr, style.Failures(outcome.Failures))
	// Someone at a terminal, who had it running, is about to mend the file.
	mending := f.failed && f.outcomes > 1 && f.progress.HasBoard()
	if outcome.Idle && !mending {
		return errIdle
	}
	if f.failed && f.unattended && f.isLost(outcome.Failures) {
		return errFailed
	}
	if f.failed {
		f.progress.Print(os.Stderr, "Save the file to apply a fix, or press Ctrl-C to stop.\n")
	}
	return nil
}

// isLost reports whether an `up` with names has failed for good: a job has, or all that was
// named is down. Only the needs would run on. What `watch` may revive does not count.
func (f *foreground) isLost(failures []api.Failure) bool {
	file := f.request.Spec
	if len(f.request.Names) == 0 || file == nil {
		return false
	}
	named, err := file.Select(f.request.Names)
	if err != nil {
		return false
	}
	for _, failure := range failures {
		var process spec.Process
		if resource := file.Resource(failure.ID); resource != nil {
			process = api.Value(resource.Process)
		}
		if failure.Optional || failure.State != reconcile.Crashed || len(process.Watch) > 0 {
			continue
		}
		if process.Once {
			return true
		}
		named = slices.DeleteFunc(named, func(id string) bool { return id == failure.ID || slices.Contains(failure.Waiting, id) })
	}
	return len(named) == 0
}

// streamLogs returns a function that prints the last lines and ends the stream.
func (f *foreground) streamLogs(ctx context.Context, accepted api.Accepted) (finish func() <-chan struct{}) {
	format := &render.LogFormat{Style: render.StyleFor(os.Stdout), NoNotes: true}
	format.Expect(accepted.Goal.Up...)
	request := &api.LogsRequest{
		Selection: api.Selection{Location: f.request.Location},
		Query:     logs.Query{FromSeq: accepted.LogSeq, Tail: -1, Follow: true},
	}
	if len(f.request.Names) > 0 {
		request.Query.IDs = accepted.Goal.Up
	}
	write := func(text string) error {
		if format.Style == (render.Style{}) {
			// Not the board's terminal, and a reader that is stuck must not hold up Ctrl-C.
			_, err := os.Stdout.WriteString(text)
			return err
		}
		f.progress.Print(os.Stdout, text)
		return nil
	}
	following, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := f.readLogs(following, request, format, write); following.Err() == nil {
			f.progress.Print(os.Stderr, render.StyleFor(os.Stderr).Warning(fmt.Sprint("cannot show logs: ", err)))
			return
		}
		request.Query.Follow = false
		_ = f.readLogs(ctx, request, format, write)
	}()
	return func() <-chan struct{} {
		cancel()
		return done
	}
}
