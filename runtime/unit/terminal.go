package unit

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	scrollbackBytes = 16 << 10
	// A viewer this many reads behind is cut off, so that it cannot slow the unit.
	viewerBacklog = 1024
)

// A Terminal is the pseudo-terminal of a unit, which viewers can share.
type Terminal struct {
	master *os.File

	mu         sync.Mutex
	scrollback Scrollback
	viewers    map[chan []byte]struct{}
	closed     bool
}

func (u *Unit) connectTerminal(output Output) ([]*os.File, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	files := []*os.File{slave, slave, slave}
	defer master.Close()
	_ = pty.Setsize(slave, &pty.Winsize{Rows: 40, Cols: 120})
	if err := u.SetTerminal(master); err != nil {
		return files, err
	}
	return files, u.readTerminal(output)
}

// SetTerminal gives a unit that Find returned the master of its terminal, for
// Adopt to read from. It keeps a copy, so the caller closes master.
func (u *Unit) SetTerminal(master *os.File) error {
	fd, err := duplicate(master)
	if err != nil {
		return err
	}
	_ = unix.SetNonblock(fd, true)
	u.terminal = &Terminal{
		master:     os.NewFile(uintptr(fd), "terminal"),
		scrollback: Scrollback{Keep: scrollbackBytes},
		viewers:    map[chan []byte]struct{}{},
	}
	return nil
}

func (u *Unit) readTerminal(output Output) error {
	output.Stderr.Close()
	sink := terminalSink{output.Stdout, u.terminal}
	fd, err := duplicate(u.terminal.master)
	if err != nil {
		sink.Close()
		return err
	}
	u.pumps = append(u.pumps, startPump(fd, sink, nil))
	return nil
}

// duplicate avoids File.Fd, which can make every copy of a descriptor blocking.
func duplicate(master *os.File) (copied int, err error) {
	raw, err := master.SyscallConn()
	if err == nil {
		closed := raw.Control(func(fd uintptr) { copied, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
		err = errors.Join(err, closed)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot open a terminal: %w", err)
	}
	return copied, nil
}

// SyscallConn gives access to the master. While another process holds a copy
// of that, the terminal outlives this one.
func (t *Terminal) SyscallConn() (syscall.RawConn, error) { return t.master.SyscallConn() }

// Attached reports whether anyone is viewing the terminal. A nil Terminal has no viewer.
func (t *Terminal) Attached() bool {
	if t == nil {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.viewers) > 0
}

// Write types into the terminal.
func (t *Terminal) Write(keys []byte) (int, error) { return t.master.Write(keys) }

// Resize sets the size of the terminal.
func (t *Terminal) Resize(rows, columns int) {
	if raw, err := t.master.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Row: uint16(rows), Col: uint16(columns)})
		})
	}
}

// View returns recent output and then all that follows, as the unit wrote it.
// The channel is closed when the unit ends, the viewer falls behind, or leave is called.
func (t *Terminal) View() (output <-chan []byte, leave func()) {
	viewer := make(chan []byte, viewerBacklog)
	t.mu.Lock()
	defer t.mu.Unlock()
	viewer <- t.scrollback.Read(t.scrollback.Tail(scrollbackBytes), t.scrollback.End())
	t.viewers[viewer] = struct{}{}
	if t.closed {
		t.dismiss(viewer)
	}
	return viewer, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.dismiss(viewer)
	}
}

func (t *Terminal) dismiss(viewer chan []byte) {
	if _, present := t.viewers[viewer]; present {
		delete(t.viewers, viewer)
		close(viewer)
	}
}

// A terminalSink copies output to the viewers on its way to the log.
type terminalSink struct {
	Sink
	terminal *Terminal
}

func (s terminalSink) Write(data []byte) (int, error) {
	t := s.terminal
	t.mu.Lock()
	t.scrollback.Add(data)
	for viewer := range t.viewers {
		select {
		case viewer <- append([]byte(nil), data...):
		default:
			t.dismiss(viewer)
		}
	}
	t.mu.Unlock()
	return s.Sink.Write(data)
}

func (s terminalSink) Close() {
	t := s.terminal
	t.mu.Lock()
	t.closed = true
	for viewer := range t.viewers {
		t.dismiss(viewer)
	}
	t.mu.Unlock()
	_ = t.master.Close()
	s.Sink.Close()
}
