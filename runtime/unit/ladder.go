package unit

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
)

// SIGKILL is not instant for a process with much memory or a stuck disk.
const afterKilling = 10 * time.Second

// A Step is one signal, and how long the processes then get to exit.
// With the signal 0, the step only waits.
type Step struct {
	Signal syscall.Signal
	Limit  time.Duration
}

// TermThenKill returns the usual steps: SIGTERM, and after the grace SIGKILL.
func TermThenKill(grace time.Duration) []Step {
	return []Step{{syscall.SIGTERM, grace}, {syscall.SIGKILL, afterKilling}}
}

// A Ladder ends a set of processes with ever harder signals. Only Look and Steps are required.
type Ladder struct {
	// Look returns the processes that are left. If it cannot tell, it returns
	// an error, which ends the stop: a failed look does not mean that they are gone.
	Look func() ([]probes.Process, error)
	// Steps are taken in order, for as long as anything is left.
	Steps []Step

	// Send signals processes. By default each is signalled by itself.
	Send func([]probes.Process, syscall.Signal)
	// Wait passes the time between two looks. By default that is a moment, so a
	// new process is signalled soon. One that waits for all of left to exit
	// leaves alone what they start meanwhile, such as a shutdown hook.
	Wait func(ctx context.Context, left []probes.Process)
	// Killing is told which processes are about to get SIGKILL.
	Killing func([]probes.Process)

	// due narrows those that are left to the ones whose turn it is for a signal.
	due func([]probes.Process, syscall.Signal) []probes.Process
}

// Stop takes the steps, and returns nil only once a look has found nothing.
// The end of ctx cuts short every wait but the one after SIGKILL.
func (l Ladder) Stop(ctx context.Context) error {
	left, err := l.Look()
	if err != nil {
		return err
	}
	for _, step := range l.Steps {
		if len(left) == 0 {
			break
		}
		if left, err = l.take(ctx, step, left); err != nil {
			return err
		}
	}
	if len(left) > 0 {
		return fmt.Errorf("cannot stop %s: still there after SIGKILL; it may belong to another user, or be stuck on a disk", Describe(left))
	}
	return nil
}

// take sends the step's signal once to each process, and returns those that outlast its limit.
func (l Ladder) take(ctx context.Context, step Step, left []probes.Process) ([]probes.Process, error) {
	if step.Signal == syscall.SIGKILL {
		ctx = context.WithoutCancel(ctx)
		if l.Killing != nil {
			l.Killing(left)
		}
	}
	ctx, cancel := probes.WithAwakeTimeout(ctx, step.Limit)
	defer cancel()
	began, signalled := time.Now(), map[probes.Identity]bool{}
	for {
		due := left
		if l.due != nil {
			due = l.due(left, step.Signal)
		}
		var fresh []probes.Process
		for _, p := range due {
			if !signalled[p.Identity] {
				signalled[p.Identity] = true
				fresh = append(fresh, p)
			}
		}
		l.send(fresh, step.Signal)
		l.wait(ctx, left, time.Since(began))

		var err error
		left, err = l.Look()
		if err != nil || len(left) == 0 || ctx.Err() != nil {
			return left, err
		}
	}
}

func (l Ladder) send(processes []probes.Process, signal syscall.Signal) {
	switch {
	case signal == 0 || len(processes) == 0:
	case l.Send != nil:
		l.Send(processes, signal)
	default:
		for _, p := range processes {
			_ = Signal(p.Identity, signal)
			// A suspended process acts on a signal only once it is continued.
			_ = Signal(p.Identity, syscall.SIGCONT)
		}
	}
}

func (l Ladder) wait(ctx context.Context, left []probes.Process, waited time.Duration) {
	if l.Wait != nil {
		l.Wait(ctx, left)
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(probes.Pace(waited)):
	}
}

// StopProcess ends one process, and none of its children, with SIGTERM and after
// the grace SIGKILL. It is for a process that is somebody else's, so if ctx ends
// it gives up and kills nothing.
func StopProcess(ctx context.Context, p probes.Process, grace time.Duration) error {
	alone := []probes.Process{p}
	// The signal 0 tells at once if the process is not ours to signal.
	if err := Signal(p.Identity, 0); err != nil {
		return fmt.Errorf("cannot signal %s: %w", Describe(alone), err)
	}
	look := func() ([]probes.Process, error) {
		if !p.Alive() {
			return nil, nil
		}
		return alone, ctx.Err()
	}
	return Ladder{Look: look, Steps: TermThenKill(grace), Wait: AwaitAll}.Stop(ctx)
}

// AwaitAll returns once all the processes have exited, or ctx has ended. It suits Ladder.Wait.
func AwaitAll(ctx context.Context, processes []probes.Process) {
	for _, p := range processes {
		_, _, _ = probes.AwaitExit(ctx, p.Identity)
	}
}
