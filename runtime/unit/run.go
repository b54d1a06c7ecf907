package unit

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

var (
	// runs is held for reading by each Run that is under way.
	runs sync.RWMutex
	// exiting ends when the program is about to exit.
	exiting, announceExit = context.WithCancel(context.Background())
)

// EndRuns kills the command of every Run, waits for them, and makes later ones fail.
// A program calls it before it exits, since nothing else would ever end them.
func EndRuns() {
	announceExit()
	runs.Lock()
	defer runs.Unlock()
}

// Run runs a short command, such as a probe, with no input. When ctx ends, its
// whole process group is killed. A non-zero exit is an error.
func Run(ctx context.Context, command Command, output io.Writer) error {
	program, err := command.Program()
	if err != nil {
		return err
	}
	runs.RLock()
	defer runs.RUnlock()
	if exiting.Err() != nil {
		return errors.New("was not run, since paddock is exiting")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(exiting, cancel)()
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
