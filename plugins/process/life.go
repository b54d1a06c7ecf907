//go:build unix

package process

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

// lingering is how long a child may outlive its command and still share its exit code.
const lingering = 100 * time.Millisecond

// supervise probes a running instance, while life waits for its end.
func (in *instance) supervise(life func(context.Context)) {
	if !in.record.Get().Launch.Job {
		in.startProbing()
	}
	in.life.start(life)
}

func (in *instance) awaitAndEnd(ctx context.Context) {
	if in.unit == nil {
		return
	}
	if exit, err := in.awaitEnd(ctx); err == nil {
		in.end(ctx, exit)
	}
}

func (in *instance) awaitEnd(ctx context.Context) (unit.Exit, error) {
	exit, err := in.unit.AwaitLeader(ctx)
	if err != nil || exit.Known && !exit.Success() {
		return exit, err
	}
	rec := in.record.Get()
	if exit.Success() || rec.CommandSucceeded {
		exit = unit.Exit{Known: true}
		in.record.Change(func(rec *record) { rec.CommandSucceeded = true })
	}
	if rec.Launch.Job && exit.Success() && !rec.Launch.Policy.Probe.isNone() {
		// What such a job has started, a container say, is meant to stay. A look
		// now notes who is in its session, while that is known to be its own.
		in.hasMembers()
		in.saveOrWarn()
		return exit, in.awaitJobReady(ctx)
	}
	outlived, commandEnded := false, time.Now()
	mayYetBind := func() bool { return len(rec.Launch.Ports) > 0 && in.record.Get().ReadyAt.IsZero() }
	left, err := in.unit.AwaitEmpty(ctx, mayYetBind, func(p probes.Process) {
		in.record.Change(func(rec *record) {
			rec.Now.PID = p.PID
			if rec.Launch.Job {
				rec.Now.Reason = "its command has exited, but " + unit.Describe([]probes.Process{p}) + " still runs"
			}
		})
		if !outlived {
			outlived = true
			in.saveOrWarn()
		}
	})
	if len(left) > 0 && exit.Success() {
		in.noteDetached(left)
	}
	if policy := rec.Launch.Policy; err == nil && exit.Success() && !outlived && len(policy.StopArgs) > 0 && !policy.Probe.isNone() && in.record.Get().ReadyAt.IsZero() {
		// As after `docker run -d`: the server lives elsewhere, and may yet answer.
		in.probing.halt()
		return exit, in.awaitJobReady(ctx)
	}
	// The wrapper's 0 says nothing of how the server that it left has ended.
	if outlived && !rec.Launch.Job && (rec.CommandSucceeded || time.Since(commandEnded) > lingering) {
		exit = unit.Exit{}
	}
	return exit, err
}

// end records how the process ended, clears up after it, and says when to retry.
func (in *instance) end(ctx context.Context, exit unit.Exit) {
	in.probing.halt()
	in.unit.Drain()
	rec := in.record.Get()
	policy := rec.Launch.Policy
	end := ending{Exit: exit, Reason: exit.String(), Quick: rec.ReadyAt.IsZero() || time.Since(rec.ReadyAt) < stableAfter}
	end.Premature = exit.Success() && rec.ReadyAt.IsZero() && !policy.Probe.isNone() && !in.logProbe.matched()
	succeeded, how := end.succeeded(), exit.String()
	if end.Premature {
		how += " before it was ready"
	}
	inARow := 0
	if end.Quick && succeeded {
		inARow = rec.QuickSuccesses
	} else if end.Quick {
		inARow = rec.QuickFailures
	}
	delay, retry := policy.retryDelay(succeeded, inARow)
	retry = retry && (!rec.Launch.Job || !succeeded)
	if !succeeded {
		end.ErrorLine = in.errorLine(ctx, exit, rec.StartedAt)
		end.Reason = strings.TrimSuffix(how+": "+end.ErrorLine, ": ")
	}
	switch {
	case retry && inARow > 0:
		// The first of these tries has said so.
	case retry && delay > 0:
		in.host.Notify(in.id, fmt.Sprintf("%s; restarting in %s", how, delay))
	case retry:
		in.host.Notify(in.id, how+"; restarting")
	case !succeeded && inARow > 0:
		end.Reason += fmt.Sprintf(" (gave up after %d restarts)", inARow)
	case succeeded && rec.Launch.Job:
		end.Reason = ""
	}
	if retry {
		end.RetryAt = time.Now().Add(delay)
	}
	// After a success, what stop.command undoes stays until it is stopped.
	keep := succeeded && !retry && (len(policy.StopArgs) > 0 || rec.Launch.Job && in.hasMembers())
	if !keep && succeeded && !retry && !rec.Launch.Client {
		end.Cleared = true
	}
	in.record.Change(func(rec *record) { rec.Ending = &end })
	if !keep && !end.Cleared {
		in.saveOrWarn()
		in.clear(ctx)
	}
	if in.record.Get().Ending.Cleared {
		in.unit.Release()
	}
	// The record of one that restarts at once is about to be dropped.
	if !retry || delay > 0 || !in.record.Get().Ending.Cleared {
		in.saveOrWarn()
	}
}

// clear stops what a process that ended has left behind.
func (in *instance) clear(ctx context.Context) {
	if in.remove != nil {
		in.awaitRemoval(ctx)
	}
	// With the process dead, stop.command may well find nothing to stop.
	_, err := in.stopUnit(ctx)
	in.record.Change(func(rec *record) {
		end := *rec.Ending
		end.Cleared = err == nil
		if err != nil {
			end.Reason += "; " + err.Error()
			end.RetryAt = time.Time{}
		}
		rec.Ending = &end
	})
}

func (in *instance) hasMembers() bool {
	if in.record.Get().Launch.Policy.Probe.isNone() {
		// It was waited for until it was empty.
		return false
	}
	table, err := probes.Snapshot()
	return err != nil || len(in.unit.Members(table)) > 0
}

func (in *instance) setHealth(health reconcile.State, reason string) {
	rec := in.record.Get()
	if reason != "" {
		reason = redact.Values(reason, rec.Launch.Masks.Strings())
	}
	if rec.Now.Health == health && rec.Now.Reason == reason {
		return
	}
	first := health == reconcile.Ready && rec.ReadyAt.IsZero()
	in.record.Change(func(rec *record) {
		rec.Now.Health, rec.Now.Reason = health, reason
		if first {
			rec.ReadyAt = time.Now()
		}
	})
	if first {
		in.saveOrWarn()
	}
}
