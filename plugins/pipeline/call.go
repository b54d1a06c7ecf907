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
	"time"

	"golang.org/x/term"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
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
	c.recorder = newRecorder(output, resolved.Masks)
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
	t := tree{variable: StepVariable, marker: rand.Text()}
	// It stays in this process group, so that it can use the terminal.
	cmd := exec.Command(program)
	cmd.Args, cmd.Dir = args, c.Dir
	cmd.Env = append(slices.Clone(c.Env), t.variable+"="+t.marker, RunVariable+"="+c.runner.watchdog.start())
	cmd.Stdout, cmd.Stderr = c.Output, c.Output
	if c.terminal != nil {
		cmd.Stdout, cmd.Stderr = c.terminal, c.terminal
	}
	if c.alone && term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.Stdin = os.Stdin
	}
	// Only a detached daemon can keep the output open this long.
	cmd.WaitDelay = 250 * time.Millisecond
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot run %s: %w", args[0], err)
	}
	root, _ := probes.Lookup(cmd.Process.Pid)
	t.known, t.since = []probes.Identity{root.Identity}, root.Start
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
	} else if errors.Is(err, exec.ErrWaitDelay) || interrupted != nil {
		return interrupted
	}
	return err
}
