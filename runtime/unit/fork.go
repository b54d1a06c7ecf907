package unit

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/paddock-run/paddock/probes"
)

// heirName is the name under which this very program is run to take on an
// inheritance and then become the command. Go can run no code between fork and exec.
const heirName = "paddock-inherit"

// heirReport is the descriptor on which it reports why the exec failed.
const heirReport = 3

// This is in init so that every program that spawns units has it, and so that it runs on the main thread.
func init() {
	if len(os.Args) < 4 || os.Args[0] != heirName {
		return
	}
	syscall.CloseOnExec(heirReport)
	if in, ok := parseInheritance(os.Args[1]); ok {
		in.assume()
	}
	errno, _ := errors.AsType[syscall.Errno](syscall.Exec(os.Args[2], os.Args[3:], os.Environ()))
	_, _ = syscall.Write(heirReport, []byte(strconv.Itoa(int(errno))))
	os.Exit(127)
}

// fork starts the unit's command in a session of its own, with its marker, tag and inheritance.
func (u *Unit) fork(program string, command Command, files []*os.File) (pid int, err error) {
	env := slices.DeleteFunc(slices.Clone(command.Env), func(entry string) bool { return strings.HasPrefix(entry, MarkerVariable+"=") })
	attributes := &syscall.ProcAttr{
		Dir:   command.Dir,
		Env:   append(env, MarkerVariable+"="+u.handle.Marker),
		Files: []uintptr{files[0].Fd(), files[1].Fd(), files[2].Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: u.terminal != nil},
	}
	if command.Inherit == "" || command.Inherit == Inheritance() {
		pid, err = u.forkExec(program, command.Args, attributes)
	} else {
		pid, err = u.forkHeir(program, command, attributes)
	}
	switch {
	case errors.Is(err, syscall.ENOEXEC):
		return 0, fmt.Errorf("cannot run %s: %w; a script needs a #! line", command.Args[0], err)
	case errors.Is(err, syscall.ENOENT):
		return 0, fmt.Errorf("cannot run %s: the interpreter on its #! line does not exist, or the script has CRLF line ends", command.Args[0])
	case err != nil:
		return 0, fmt.Errorf("cannot run %s: %w", command.Args[0], err)
	}
	return pid, nil
}

// identifyLeader is for a child that is not reaped yet, so that its pid is nobody else's.
func (u *Unit) identifyLeader(pid int, origin probes.Origin) {
	leader, _ := probes.Lookup(pid)
	u.handle.Leader = leader.Identity
	u.handle.Leader.PID = pid
	u.handle.LeaderID = origin.ID
}

func (u *Unit) forkExec(program string, args []string, attributes *syscall.ProcAttr) (pid int, err error) {
	err = forkTagged(u.handle.tag(), func() error {
		pid, err = syscall.ForkExec(program, args, attributes)
		return err
	})
	return pid, err
}

// forkHeir returns, like forkExec, once the command itself runs.
func (u *Unit) forkHeir(program string, command Command, attributes *syscall.ProcAttr) (int, error) {
	self, err := ownProgram()
	if err != nil || !isExecutable(self) {
		// With paddock's file deleted, a start with the supervisor's limits is better than none.
		return u.forkExec(program, command.Args, attributes)
	}
	report, writer, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer report.Close()
	attributes.Files = append(attributes.Files, writer.Fd())
	pid, err := u.forkExec(self, append([]string{heirName, command.Inherit, program}, command.Args...), attributes)
	_ = writer.Close()
	if err != nil {
		return 0, err
	}
	failure, _ := io.ReadAll(report)
	if errno, err := strconv.Atoi(string(failure)); err == nil {
		_, _ = syscall.Wait4(pid, nil, 0, nil)
		return 0, syscall.Errno(errno)
	}
	return pid, nil
}
