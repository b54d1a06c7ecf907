package unit

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"syscall"
	"time"
)

// Run runs a short command, such as a probe, with no input. When ctx ends, its
// whole process group is killed. A non-zero exit is an error.
func Run(ctx context.Context, command Command, output io.Writer) error {
	program, err := command.Program()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program)
	cmd.Args, cmd.Dir, cmd.Env = command.Args, command.Dir, command.Env
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	KillGroupOnCancel(cmd)
	// A child that it leaves behind may keep the output open for good.
	cmd.WaitDelay = 100 * time.Millisecond
	err = cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return errors.New("did not finish in time")
	case exited:
		return errors.New(ExitOf(exit.ProcessState).String())
	default:
		return err
	}
}

// KillGroupOnCancel makes the end of a command's context kill its whole process
// group. The command must lead one, by Setsid or Setpgid.
func KillGroupOnCancel(cmd *exec.Cmd) {
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
