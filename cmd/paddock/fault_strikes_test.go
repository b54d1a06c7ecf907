//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/testbed/oracle"
)

const supervisorCommand = "paddock serve"

// A strike is one fault, aimed at a stack.
type strike func(*stack)

// mixedRound returns a round of a few strikes: those that suit every world, and its own.
func (f *faults) mixedRound(own ...strike) func() {
	strikes := append(own,
		func(*stack) { f.killSupervisor() },
		func(s *stack) { f.stop(s, pick(f, s.inFile())) },
		f.killChild, f.killChild, f.restart, f.killClient, f.twoClients,
		func(s *stack) { pick(f, []strike{f.down, f.up, f.killForeground})(s) },
	)
	return func() {
		for range 1 + f.random.IntN(3) {
			pick(f, strikes)(pick(f, f.stacks))
		}
		f.converge()
	}
}

// kill returns once they are gone.
func (f *faults) kill(sort string, victims ...oracle.Process) {
	for _, victim := range victims {
		if p, err := os.FindProcess(victim.PID); err == nil && victim.Alive() && p.Kill() == nil {
			_ = p.Release()
			f.note(sort, victim)
			f.await(func() error { return oracle.Ended(victim) })
			if f.afterKill != nil {
				f.afterKill()
			}
		}
	}
}

func (f *faults) killSupervisor() { f.killSupervisorsOf(f.look()) }

// killSupervisorsOf takes an earlier look, since a look takes longer than a spawn does.
func (f *faults) killSupervisorsOf(earlier oracle.Sight) {
	found := earlier.Running(supervisorCommand).Where(oracle.Process.Alive)
	if len(found) == 0 {
		found = f.look().Running(supervisorCommand)
	}
	f.hasKilledSupervisor = true
	f.kill("kills of the supervisor", found...)
}

// killChild kills a resident's program, or the shell that waits for it.
func (f *faults) killChild(s *stack) {
	r := pick(f, s.residents)
	own := f.look().In(r.folder)
	servers := own.Running("fixture serve")
	if len(servers) > 0 && len(f.look().Running(supervisorCommand)) == 0 {
		// Only a supervisor could tell this crash from a daemon's start; see below.
		return
	}
	for _, p := range own.Running(r.program) {
		victims := append(own.Running("sh -c").Where(func(shell oracle.Process) bool { return shell.PID == p.Parent }), p)
		r.isTouched, r.doomed, f.hasKilledChild = true, append(r.doomed, p), true
		f.kill("kills of a child", pick(f, victims))
		// A command that leaves a server, and whose exit code nobody saw, passes for one that started a daemon.
		for _, server := range servers {
			f.eventually("the supervisor has seen the end", func() bool { return !server.Alive() })
		}
	}
}

// A faultClient is a command that is under way.
type faultClient struct {
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
	began          time.Time
	took           time.Duration
	done           chan struct{}
}

func (f *faults) launch(s *stack, args ...string) *faultClient {
	ctx, cancel := context.WithTimeout(f.t.Context(), 2*patience)
	c := &faultClient{cmd: s.command(ctx, "paddock", args...), began: time.Now(), done: make(chan struct{})}
	c.cmd.Stdout, c.cmd.Stderr = &c.stdout, &c.stderr
	f.trail = append(f.trail, c.began.Format("15:04:05.000 ")+filepath.Base(s.dir)+": paddock "+strings.Join(args, " "))
	f.holds(c.cmd.Start())
	go func() {
		defer close(c.done)
		defer cancel()
		_ = c.cmd.Wait()
		c.took = time.Since(c.began)
	}()
	return c
}

// endsWithin reports whether the command has ended by then.
func (c *faultClient) endsWithin(limit time.Duration) bool {
	select {
	case <-c.done:
		return true
	case <-time.After(limit):
		return false
	}
}

// finish waits for a command, which must end with one of these codes.
func (f *faults) finish(c *faultClient, codes ...int) (code int) {
	f.t.Helper()
	<-c.done
	if code = c.cmd.ProcessState.ExitCode(); !slices.Contains(codes, code) {
		f.t.Fatalf("%v: exit code %d\n%s%s", c.cmd.Args, code, &c.stdout, &c.stderr)
	}
	if verb := c.cmd.Args[1]; code == 0 {
		f.takes[verb] = (cmp.Or(f.takes[verb], c.took) + c.took) / 2
	}
	return code
}

// awaitInstant returns at a random instant of the command, and reports whether that still runs.
func (f *faults) awaitInstant(c *faultClient) bool {
	takes := cmp.Or(f.takes[c.cmd.Args[1]], 100*time.Millisecond)
	return !c.endsWithin(time.Duration(f.random.Float64() * float64(takes)))
}

// awaitSpawnOrStopCommand returns at the first trace of either, and names it. It returns "" once the command has ended.
func (f *faults) awaitSpawnOrStopCommand(c *faultClient) string {
	traces := func() []string {
		found, _ := filepath.Glob(filepath.Join(f.data, "projects", "*", "units", "*"))
		return found
	}
	for before := traces(); !c.endsWithin(300 * time.Microsecond); {
		for _, name := range traces() {
			if strings.HasSuffix(name, ".stop") {
				return "a stop command"
			} else if strings.HasSuffix(name, ".err") && !slices.Contains(before, name) {
				return "a spawn"
			}
		}
	}
	return ""
}

// disturb mostly kills the supervisor while a command runs.
func (f *faults) disturb(c *faultClient) {
	choice := f.random.IntN(6)
	if choice == 0 {
		return
	}
	sight := f.look()
	if choice > 2 {
		if f.awaitInstant(c) {
			f.killSupervisorsOf(sight)
			f.note("kills of the supervisor during a command")
		}
	} else if what := f.awaitSpawnOrStopCommand(c); what != "" {
		f.killSupervisorsOf(sight)
		f.note("kills of the supervisor during " + what)
	}
}

// during disturbs a command, which must still succeed, and returns its output.
func (f *faults) during(s *stack, args ...string) string {
	f.t.Helper()
	c := f.launch(s, args...)
	f.disturb(c)
	f.finish(c, 0)
	return c.stdout.String()
}

func (f *faults) stop(s *stack, r *resident) {
	r.isTouched, s.mayBeStopped = true, true
	f.note("stops")
	f.during(s, "stop", r.id)
	f.checkGone(r)
}

func (f *faults) down(s *stack) {
	touch(s.residents...)
	s.mayBeStopped = true
	f.note("downs")
	f.during(s, "down")
	f.checkGone(s.residents...)
}

// restartOf returns a command that restarts a resident, or that starts it if a stopped need would make that fail.
func (s *stack) restartOf(r *resident) []string {
	touch(r)
	if r.hasNeeds && s.mayBeStopped {
		return []string{"start", r.id}
	}
	return []string{"restart", r.id}
}

func (f *faults) restart(s *stack) {
	r := pick(f, s.inFile())
	args := s.restartOf(r)
	f.note("restarts")
	f.during(s, args...)
	if args[0] == "restart" {
		f.holds(oracle.Ended(r.last))
	}
}

// anyCommand returns one that changes what is wanted, and whether it takes anything away.
func (f *faults) anyCommand(s *stack) (args []string, stops bool) {
	switch r := pick(f, s.inFile()); f.random.IntN(8) {
	case 0:
		touch(s.residents...)
		s.mayBeStopped = true
		return []string{"down"}, true
	case 1, 2:
		r.isTouched, s.mayBeStopped = true, true
		return []string{"stop", r.id}, true
	case 3, 4, 5:
		return s.restartOf(r), false
	default:
		return []string{"up", "-d"}, false
	}
}

// cutShort kills a command at a random instant, and reports whether it had succeeded by then.
func (f *faults) cutShort(c *faultClient) bool {
	if f.awaitInstant(c) && c.cmd.Process.Kill() == nil {
		f.note("kills of a client")
	}
	return f.finish(c, 0, -1) == 0
}

func (f *faults) killClient(s *stack) {
	args, _ := f.anyCommand(s)
	f.cutShort(f.launch(s, args...))
}

// killForeground kills an `up` that holds whatever was stopped, and nothing that `up -d` holds.
func (f *faults) killForeground(s *stack) {
	c := f.launch(s, "up")
	f.awaitInstant(c)
	f.holds(c.cmd.Process.Kill())
	f.note("kills of a foreground up")
	f.finish(c, -1)
}

// twoClients runs two commands at once. One may fail only because the other has stopped what it waits for.
func (f *faults) twoClients(s *stack) {
	first, firstStops := f.anyCommand(s)
	second, secondStops := f.anyCommand(s)
	f.note("two clients at once")
	clients := []*faultClient{f.launch(s, first...), f.launch(s, second...)}
	f.disturb(clients[0])
	for i, mayFail := range []bool{secondStops && !firstStops, firstStops && !secondStops} {
		if mayFail {
			f.finish(clients[i], 0, 1)
		} else {
			f.finish(clients[i], 0)
		}
	}
}
