package pipeline

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
	"golang.org/x/term"
)

// A Call is one step with every reference resolved.
type Call struct {
	// With holds the options of a built-in: strings, and lists and maps of them.
	With map[string]any
	Dir  string
	Env  []string
	// Output has secrets masked.
	Output io.Writer

	runner *Runner
	args   []string
	// alone is true for a step that has the terminal to itself.
	alone    bool
	recorder *recorder
	// terminal is set when the command can write straight to one.
	terminal *os.File
}

func (c *Call) prepare(ctx context.Context, step spec.Step, output io.Writer) error {
	resolved, err := c.runner.resolve(ctx, step)
	if err != nil {
		return err
	}
	if info, err := os.Stat(resolved.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("its dir %s is not a folder; create it, or correct `dir`", resolved.Dir)
	}
	c.With, c.Dir, c.Env, c.args = resolved.With, resolved.Dir, c.runner.environment(resolved), resolved.Args
	c.recorder = newRecorder(output, resolved.Masks.Strings())
	c.Output = c.recorder
	// Colours and prompts need the terminal itself, which leaves no way to mask.
	if file, ok := output.(*os.File); ok && len(resolved.Masks) == 0 && term.IsTerminal(int(file.Fd())) {
		c.terminal = file
	}
	return nil
}

// finish returns the end of the step's output.
func (c *Call) finish() string { return c.recorder.finish() }

// Run runs a command in the step's folder and environment. When it returns,
// nothing of the command is left, but for a daemon that it detached on purpose.
func (c *Call) Run(ctx context.Context, args ...string) error {
	program, err := unit.Command{Args: args, Dir: c.Dir, Env: c.Env}.Program()
	if err != nil {
		return err
	}
	self, _ := probes.Lookup(os.Getpid())
	t := tree{Marker: rand.Text(), Session: self.Session}
	output := c.terminal
	if output == nil {
		pipe, err := unit.OpenPipe(c.Output)
		if err != nil {
			return fmt.Errorf("cannot run %s: %w", args[0], err)
		}
		defer pipe.Close()
		output, t.Output = pipe.Writer, pipe.Name
	} else {
		t.Output, _ = os.Readlink(fmt.Sprint("/proc/self/fd/", output.Fd()))
	}
	// It stays in this process group, so that it can use the terminal.
	cmd := exec.Command(program)
	cmd.Args, cmd.Dir = args, c.Dir
	cmd.Env = append(slices.Clone(c.Env), StepVariable+"="+t.Marker, RunVariable+"="+c.runner.watchdog.watch(t, c.runner.Lock))
	cmd.Stdout, cmd.Stderr = output, output
	if c.alone && term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.Stdin = os.Stdin
	}
	if err := unit.StartTagged(cmd, t.Marker); err != nil {
		return fmt.Errorf("cannot run %s: %w", args[0], err)
	}
	root, _ := probes.Lookup(cmd.Process.Pid)
	t.Root, t.RootID = root.Identity, probes.OriginOf(root.PID).ID
	c.runner.watchdog.tell(t)
	_, _, interrupted := probes.AwaitExit(ctx, root.Identity)
	t.spareDetached = interrupted == nil
	if err := t.stop(c.runner.Settings.StopGrace); err != nil {
		// The command itself can be killed without a look at what it has started.
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return err
	}
	err = cmd.Wait()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && interrupted == nil {
		return errors.New(unit.ExitOf(exit.ProcessState).String())
	} else if interrupted != nil {
		return interrupted
	}
	return err
}
