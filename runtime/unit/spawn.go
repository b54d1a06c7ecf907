package unit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/probes"
	"golang.org/x/sys/unix"
)

var errFewDescriptors = errors.New("the supervisor has too many files open; run `paddock up` from a shell with a higher `ulimit -Hn`")

// A Command is a program with its arguments, folder and whole environment.
type Command struct {
	Args []string
	Dir  string
	Env  []string
	// Inherit is an Inheritance for a unit to have in place of its starter's. It may be empty.
	Inherit string
}

// An Input is what a unit reads from.
type Input int

const (
	// OpenInput never ends, for watchers that leave when their input does.
	OpenInput Input = iota
	// NoInput is /dev/null.
	NoInput
	// TerminalInput is a terminal, which takes the output too. It hangs up
	// when its starter dies, unless another process holds its master: see SetTerminal.
	TerminalInput
)

// Program finds the file to run, on the command's own PATH rather than the caller's.
func (c Command) Program() (string, error) {
	name := c.Args[0]
	if strings.Contains(name, "/") {
		path := c.absolute(name)
		if isExecutable(path) {
			return path, nil
		}
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("cannot run %s: there is no such file in %s", name, c.Dir)
		}
		return "", fmt.Errorf("cannot run %s: it is not executable; run `chmod +x` on it", name)
	}
	search := "/usr/local/bin:/usr/bin:/bin"
	for _, entry := range c.Env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			search = value
		}
	}
	for _, dir := range filepath.SplitList(search) {
		if path := c.absolute(filepath.Join(dir, name)); isExecutable(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot run %q: it is not on PATH; install it, or add its folder to `path`", name)
}

func (c Command) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil
}

// Spawn starts the command in a session of its own, with its FIFOs in dir.
// The unit holds them open for reading too, so that it gets neither SIGPIPE nor
// an end of input when its starter dies.
func Spawn(dir string, handle Handle, command Command, input Input, scope Scope, output Output) (*Unit, error) {
	u := &Unit{dir: dir, handle: handle, scope: scope}
	pid, err := u.connectAndFork(command, input, output)
	if err != nil {
		u.Release()
		return nil, err
	}
	// In a storm of starts, forks go before bookkeeping. Should this process die meanwhile, the tag finds the unit.
	origin := probes.OriginOf(pid)
	if u.terminal == nil && origin.Tag == u.handle.tag() {
		letWaitingSpawnsPass()
	}
	u.identifyLeader(pid, origin)
	u.watchLeader(true)
	return u, nil
}

func (u *Unit) connectAndFork(command Command, input Input, output Output) (pid int, err error) {
	program, err := command.Program()
	if err != nil {
		return 0, err
	}
	defer awaitTurnToSpawn()()
	files, err := u.connect(input, output)
	if err == nil {
		pid, err = u.fork(program, command, files)
	}
	for _, file := range files {
		_ = file.Close()
	}
	return pid, err
}

// connect returns the unit's stdin, stdout and stderr, and starts reading the last two.
func (u *Unit) connect(input Input, output Output) (files []*os.File, err error) {
	if input == TerminalInput {
		return u.connectTerminal(output)
	}
	for _, stream := range []string{"in", "out", "err"} {
		path := u.fifo(stream)
		if stream == "in" && input == NoInput {
			path = os.DevNull
		} else if err := unix.Mkfifo(path, 0o600); err != nil {
			return files, fmt.Errorf("cannot make the FIFO %s: %w", path, err)
		}
		// os.OpenFile would make it non-blocking, for the unit too.
		fd, err := unix.Open(path, unix.O_RDWR|unix.O_CLOEXEC, 0)
		if err != nil {
			return files, fmt.Errorf("cannot open %s: %w", path, err)
		}
		files = append(files, os.NewFile(uintptr(fd), path))
	}
	return files, u.readOutput(output)
}

func (u *Unit) readOutput(output Output) error {
	if u.terminal != nil {
		return u.readTerminal(output)
	}
	for stream, sink := range map[string]Sink{"out": output.Stdout, "err": output.Stderr} {
		fd, err := unix.Open(u.fifo(stream), unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", u.fifo(stream), err)
		}
		if probes.IsReserved(fd) {
			_ = unix.Close(fd)
			return errFewDescriptors
		}
		u.pumps = append(u.pumps, startPump(fd, sink, output.Vital))
	}
	return nil
}
