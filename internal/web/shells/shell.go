package shells

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"golang.org/x/sys/unix"
)

const (
	// hangUpGrace lets a shell save its history, and an editor its work.
	hangUpGrace = 2 * time.Second
	// A job of another user, such as one under sudo, cannot be killed and is given up on.
	killPatience = 3 * time.Second
)

// A Size counts characters.
type Size struct {
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
}

// largest bounds the memory of a screen.
var largest = Size{Rows: 500, Columns: 1000}

func (s Size) check() error {
	if min(s.Rows, s.Columns) < 1 || s.Rows > largest.Rows || s.Columns > largest.Columns {
		return api.Usagef("a terminal cannot have %d rows and %d columns; the most is %d and %d", s.Rows, s.Columns, largest.Rows, largest.Columns)
	}
	return nil
}

func (s Size) winsize() *unix.Winsize {
	return &unix.Winsize{Row: uint16(s.Rows), Col: uint16(s.Columns)}
}

// A shell leads a session of processes on a pseudo-terminal.
type shell struct {
	cmd    *exec.Cmd
	leader probes.Identity
	master *os.File
}

// ofAnotherTerminal describe the terminal in which `paddock up` was typed.
var ofAnotherTerminal = []string{"COLUMNS", "LINES", "OLDPWD", "STY", "TMUX", "TMUX_PANE", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "TERMCAP"}

func environment(place Place) []string {
	variables := map[string]string{}
	maps.Copy(variables, place.Env)
	for _, name := range ofAnotherTerminal {
		delete(variables, name)
	}
	// With a marker, what is typed here would count as part of a unit.
	delete(variables, unit.MarkerVariable)
	variables["TERM"], variables["COLORTERM"], variables["PWD"] = "xterm-256color", "truecolor", place.Dir
	return resolve.Environment{All: variables}.List()
}

func startShell(place Place, size Size) (*shell, error) {
	if info, err := os.Stat(place.Dir); err != nil || !info.IsDir() {
		return nil, api.Usagef("cannot open a terminal in %s: there is no such folder; create it, or correct the file and apply it", place.Dir)
	}
	// Not a login shell, whose profile would replace the resource's PATH.
	command := unit.Command{Args: []string{cmp.Or(place.Env["SHELL"], "/bin/sh")}, Dir: place.Dir, Env: environment(place)}
	if len(place.Command) > 0 {
		command.Args = place.Command
	}
	program, err := command.Program()
	if err != nil {
		return nil, api.Usagef("%v; set SHELL to a shell that is installed", err)
	}
	cmd := &exec.Cmd{Path: program, Args: command.Args, Dir: command.Dir, Env: command.Env}
	var blocking *os.File
	err = unit.Untagged(func() (err error) {
		blocking, err = pty.StartWithSize(cmd, &pty.Winsize{Rows: uint16(size.Rows), Cols: uint16(size.Columns)})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start %s on a terminal: %w", program, err)
	}
	defer blocking.Close()
	// Only a non-blocking file has its reads and writes cut short by Close.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	_ = unix.SetNonblock(fd, true)
	leader, _ := probes.Lookup(cmd.Process.Pid)
	return &shell{cmd, leader.Identity, os.NewFile(uintptr(fd), "terminal")}, nil
}

func (s *shell) resize(size Size) {
	if raw, err := s.master.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, size.winsize()) })
	}
}

// end hangs up on the shell and its jobs, and kills those that stay. What has left
// the session, as tmux does, is spared. The shell is reaped last, so that the
// session's number cannot go to a stranger meanwhile. One that has exited by itself
// has settled what becomes of its jobs, as under nohup, and nothing is sent.
func (s *shell) end(hasExited bool) unit.Exit {
	steps := []unit.Step{{Signal: syscall.SIGHUP, Limit: hangUpGrace}, {Signal: syscall.SIGKILL, Limit: killPatience}}
	if !hasExited && (unit.Ladder{Look: s.members, Steps: steps}).Stop(context.Background()) != nil {
		// The shell itself can be killed without a look at its jobs.
		_ = s.cmd.Process.Kill()
	}
	if s.leader.Alive() {
		go func() { _ = s.cmd.Wait() }()
		return unit.Exit{}
	}
	_ = s.cmd.Wait()
	if s.cmd.ProcessState == nil {
		return unit.Exit{}
	}
	return unit.ExitOf(s.cmd.ProcessState)
}

func (s *shell) members() ([]probes.Process, error) {
	table, err := probes.Snapshot()
	if err != nil {
		return nil, err
	}
	return table.Session(s.cmd.Process.Pid), nil
}
