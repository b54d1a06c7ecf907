package unit

import (
	"fmt"
	"os"
	"sync"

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
	output.Stderr.Close()
	master, slave, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	files := []*os.File{slave, slave, slave}
	defer master.Close()
	_ = pty.Setsize(slave, &pty.Winsize{Rows: 40, Cols: 120})
	var fds [2]int
	for i := range fds {
		if fds[i], err = unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0); err != nil {
			return files, fmt.Errorf("cannot open a terminal: %w", err)
		}
	}
	_ = unix.SetNonblock(fds[0], true)
	u.terminal = &Terminal{
		master:     os.NewFile(uintptr(fds[0]), "terminal"),
		scrollback: Scrollback{Keep: scrollbackBytes},
		viewers:    map[chan []byte]struct{}{},
	}
	u.pumps = append(u.pumps, startPump(fds[1], terminalSink{output.Stdout, u.terminal}, nil))
	return files, nil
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
