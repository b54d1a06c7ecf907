package mcp

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
)

const (
	// Clients commonly give up on a call after a minute.
	usualWait   = 30 * time.Second
	longestWait = 10 * time.Minute
)

type waitArgs struct {
	TimeoutMS uint32 `json:"timeout_ms,omitempty" jsonschema:"How long to wait. It ends only the wait. Default 30000, at most 600000."`
}

func (w waitArgs) timeout() time.Duration {
	return min(cmp.Or(time.Duration(w.TimeoutMS)*time.Millisecond, usualWait), longestWait)
}

type applicationChange struct {
	applicationArgs
	waitArgs
}

type processChange struct {
	applicationArgs
	ProcessID string `json:"process_id" jsonschema:"One process of the application, by id or name."`
	waitArgs
}

type readyArgs struct {
	scopeArgs
	waitArgs
}

// A standing is how things stood when a wait ended.
type standing struct {
	OK        bool           `json:"ok" jsonschema:"The goal was reached, optional processes aside."`
	TimedOut  bool           `json:"timed_out" jsonschema:"The wait ended first; the work goes on."`
	Processes []api.Resource `json:"processes"`
	Failures  []api.Failure  `json:"failures" jsonschema:"The root causes."`
	Truncated bool           `json:"truncated"`
}

type changed struct {
	standing
	LogSeq   uint64   `json:"log_seq" jsonschema:"As since_seq of read_logs, gives the output since this call."`
	Warnings []string `json:"warnings,omitempty"`
}

// A change asks the service for something, which it then works on.
type change func(context.Context, api.Selection) (api.Accepted, error)

func (t tools) start(ctx context.Context, selection api.Selection) (api.Accepted, error) {
	return t.apply(ctx, selection, api.ModeStart)
}

func (t tools) restart(ctx context.Context, selection api.Selection) (api.Accepted, error) {
	return t.apply(ctx, selection, api.ModeRestart)
}

func (t tools) apply(ctx context.Context, selection api.Selection, mode api.Mode) (api.Accepted, error) {
	if err := t.checkStartable(selection); err != nil {
		return api.Accepted{}, err
	}
	return client.Call(ctx, t.service, api.Apply, api.ApplyRequest{Selection: selection, Mode: mode})
}

func (t tools) stop(ctx context.Context, selection api.Selection) (api.Accepted, error) {
	return client.Call(ctx, t.service, api.Stop, api.StopRequest{Selection: selection})
}

func (t tools) startApplication(ctx context.Context, args applicationChange) (changed, error) {
	return t.carryOut(ctx, t.start, scopeArgs{applicationArgs: args.applicationArgs}, args.timeout())
}

func (t tools) stopApplication(ctx context.Context, args applicationChange) (changed, error) {
	return t.carryOut(ctx, t.stop, scopeArgs{applicationArgs: args.applicationArgs}, args.timeout())
}

func (t tools) restartApplication(ctx context.Context, args applicationChange) (changed, error) {
	return t.carryOut(ctx, t.restart, scopeArgs{applicationArgs: args.applicationArgs}, args.timeout())
}

func (t tools) startProcess(ctx context.Context, args processChange) (changed, error) {
	return t.changeProcess(ctx, t.start, args)
}

func (t tools) stopProcess(ctx context.Context, args processChange) (changed, error) {
	return t.changeProcess(ctx, t.stop, args)
}

func (t tools) restartProcess(ctx context.Context, args processChange) (changed, error) {
	return t.changeProcess(ctx, t.restart, args)
}

func (t tools) changeProcess(ctx context.Context, ask change, args processChange) (changed, error) {
	if args.ProcessID == "" {
		// It must not come to mean the whole application.
		return changed{}, api.Usagef("process_id is empty; get_application lists the processes")
	}
	return t.carryOut(ctx, ask, scopeArgs{args.applicationArgs, args.ProcessID}, args.timeout())
}

func (t tools) carryOut(ctx context.Context, ask change, scope scopeArgs, timeout time.Duration) (changed, error) {
	found, err := t.scope(ctx, scope)
	if err != nil {
		return changed{}, err
	}
	accepted, err := ask(ctx, found.selection())
	if err != nil {
		return changed{}, err
	}
	return t.awaitChange(ctx, accepted, timeout)
}

func (t tools) awaitChange(ctx context.Context, accepted api.Accepted, timeout time.Duration) (changed, error) {
	result, err := t.await(ctx, accepted.Goal, timeout)
	return changed{result, accepted.LogSeq, clipAll(accepted.Warnings)}, err
}

func (t tools) waitUntilReady(ctx context.Context, args readyArgs) (standing, error) {
	found, err := t.scope(ctx, args.scopeArgs)
	if err != nil {
		return standing{}, err
	}
	ids, err := found.startable()
	if err != nil {
		return standing{}, err
	}
	return t.await(ctx, api.Goal{Location: found.location, Up: ids}, args.timeout())
}

func (t tools) await(ctx context.Context, goal api.Goal, timeout time.Duration) (standing, error) {
	outcome, err := t.outcome(ctx, goal, timeout)
	if err != nil {
		return standing{}, err
	}
	result := standing{OK: outcome != nil && !outcome.Failed(), TimedOut: outcome == nil}
	if result.TimedOut {
		status, err := client.Call(ctx, t.service, api.GetStatus, api.Selection{Location: goal.Location, Names: slices.Concat(goal.Up, goal.Down)})
		if err != nil {
			return standing{}, err
		}
		outcome = &api.Outcome{Resources: status.Resources}
	}
	var b budget
	result.Failures, result.Processes = fit(&b, mapped(outcome.Failures, clipFailure)), fit(&b, outcome.Resources)
	result.Truncated = b.exceeded
	return result, nil
}

// outcome waits until the goal is reached or out of reach. It is nil if the time ran out first.
func (t tools) outcome(ctx context.Context, goal api.Goal, timeout time.Duration) (outcome *api.Outcome, err error) {
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request := api.FollowRequest{Goal: goal, Settle: t.settings.StartSettle}
	err = client.Stream(waiting, t.service, api.Follow, &request, func(event api.Event) error {
		// Each supervisor counts its notices from zero.
		request.Notices, outcome = 0, event.Outcome
		return nil
	})
	if waiting.Err() != nil {
		return outcome, ctx.Err()
	}
	return outcome, err
}

func clipFailure(failure api.Failure) api.Failure {
	failure.Reason, failure.Lines = clip(failure.Reason), clipAll(failure.Lines)
	return failure
}
