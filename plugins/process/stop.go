//go:build unix

package process

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/unit"
	"golang.org/x/sys/unix"
)

const (
	// A container's port closes a moment after the command that stops it returns.
	forwardedPortWait = 2 * time.Second
	// With nothing to signal, cutting stop.command short could only leak what it stops.
	soleStopCommandLimit = time.Minute
)

func (in *instance) stop(ctx context.Context) error {
	if in.record.Get().Ending != nil {
		// It is clearing up after a crash, with a grace of its own.
		in.life.await(ctx)
	}
	in.life.halt()
	in.probing.halt()
	rec := in.record.Get()
	if in.unit == nil || rec.Ending != nil && rec.Ending.Cleared {
		return nil
	}
	in.record.Change(func(rec *record) { rec.Stopping, rec.Now.Reason = true, "" })
	// On a full disk the stop matters more than its record.
	_ = in.save()
	unanswered, err := in.stopUnit(ctx)
	if err != nil {
		return err
	}
	portsFree := in.confirmPorts(ctx, rec.Launch)
	if unanswered && rec.CommandSucceeded && (!portsFree || len(rec.Launch.Ports) == 0) && ctx.Err() == nil {
		return fmt.Errorf("its stop.command failed, so what it started may still run; see `paddock logs %s`, or forget it with `paddock stop --force %[1]s`", in.id)
	}
	return nil
}

// stopUnit reports as unanswered a stop.command that failed with nothing to signal instead.
func (in *instance) stopUnit(ctx context.Context) (unanswered bool, err error) {
	if err := in.awaitLeftoverStopCommand(); err != nil {
		return false, err
	}
	rec := in.record.Get()
	l := rec.Launch
	policy := unit.StopPolicy{
		Signal:     cmp.Or(unix.SignalNum(l.Policy.StopSignal), syscall.SIGTERM),
		Grace:      l.Policy.StopGrace,
		Target:     unit.Target(l.Policy.StopTarget),
		MayYetBind: rec.ReadyAt.IsZero(),
		Found: func(handle unit.Handle) {
			in.record.Set(func(rec *record) { rec.Handle = handle })
			_ = in.save()
		},
		Waiting: func(members []probes.Process) {
			in.setReason("waiting for " + unit.Describe(members) + " to exit")
		},
		Killing: func(members []probes.Process) {
			why := fmt.Sprintf("still there %s after %s", l.Policy.StopGrace, l.Policy.StopSignal)
			if ctx.Err() != nil {
				why = "the stop was forced"
			}
			in.host.Notify(in.id, "killing "+unit.Describe(members)+": "+why)
		},
	}
	if len(l.Policy.StopArgs) > 0 {
		policy.Ask = func(hasMembers bool) { unanswered = !in.runStopCommand(l, hasMembers) && !hasMembers }
	}
	if in.remove != nil {
		policy.Ask = func(hasMembers bool) {
			if hasMembers {
				_ = in.remove(ctx, in.id)
			}
		}
	}
	left, err := in.unit.Stop(ctx, policy)
	if err == nil && in.remove != nil {
		// Only now can the client make nothing more.
		err = in.remove(ctx, in.id)
	}
	if len(left) > 0 {
		in.noteDetached(left)
	}
	in.unit.Drain()
	return unanswered, err
}

// runStopCommand is not cut short by force, since no signal reaches a container.
func (in *instance) runStopCommand(l launch, hasMembers bool) (succeeded bool) {
	limit := l.Policy.StopGrace
	if !hasMembers {
		limit = max(limit, soleStopCommandLimit)
	}
	ctx, cancel := probes.WithAwakeTimeout(context.Background(), limit)
	defer cancel()
	in.setReason("running stop.command")
	command := l.command(l.Policy.StopArgs)
	if _, err := os.Stat(command.Dir); err != nil {
		// `docker stop` still works once the project's folder is deleted.
		command.Dir = "/"
	}
	output := in.logWriter(logs.Stderr)
	errand := in.stopErrand()
	errand.Limit = limit
	err := errand.Run(ctx, command, output)
	output.Close()
	if err != nil {
		in.host.Notify(in.id, "stop.command "+err.Error())
	}
	return err == nil
}

// confirmPorts says so if a port is still held now that the unit is gone.
func (in *instance) confirmPorts(ctx context.Context, l launch) (free bool) {
	free = true
	wait := time.Duration(0)
	if l.livesElsewhere() {
		wait = forwardedPortWait
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for _, port := range l.Ports {
		var listeners []probes.Listener
		var err error
		if probes.Poll(ctx, func() bool { listeners, err = probes.Listeners(port); return err == nil && len(listeners) == 0 }) != nil {
			if err != nil {
				in.host.Notify(in.id, fmt.Sprintf("is gone, but port %d cannot be checked: %v", port, err))
				return false
			}
			in.host.Notify(in.id, fmt.Sprintf("is gone, but port %d is still held by %s", port, probes.DescribeHolder(listeners)))
			free = false
		}
	}
	return free
}
