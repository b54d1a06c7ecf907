//go:build unix

package keeper

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"golang.org/x/sys/unix"
)

// selfCheck is how often a keeper looks whether it is still needed.
const selfCheck = time.Second

type keeper struct {
	mu sync.Mutex
	// terminals is by the unit's marker, and nil once the keeper is leaving.
	terminals map[string]terminal
}

type terminal struct {
	dir    string
	handle unit.Handle
	master int
}

// Run is the keeper of a data directory. It returns once it holds no terminal
// or the directory is deleted, and at once if another keeper runs.
func Run(dataDir string) error {
	lock := flock.New(filepath.Join(dataDir, "run", "keeper.lock"))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	k, socket := &keeper{terminals: map[string]terminal{}}, socketPath(dataDir)
	listener, err := k.listen(socket)
	if err != nil {
		return err
	}
	for {
		time.Sleep(selfCheck)
		if isDeleted(lock) {
			// The socket's path may be the next keeper's by now, so it is left alone.
			return nil
		}
		if k.decideToLeave() {
			return listener.Close()
		}
		// A cleaner of /tmp takes sockets that are old.
		if _, err := os.Stat(socket); err != nil {
			if renewed, err := k.listen(socket); err == nil {
				listener.SetUnlinkOnClose(false)
				_ = listener.Close()
				listener = renewed
			}
		}
	}
}

func isDeleted(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, err := os.Stat(lock.Path())
	return heldErr == nil && (errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(held, named))
}

// listen may replace a socket, since the lock shows that it is stale.
func (k *keeper) listen(socket string) (*net.UnixListener, error) {
	_ = os.Mkdir(filepath.Dir(socket), 0o700)
	if err := api.CheckPrivate(filepath.Dir(socket)); err != nil {
		return nil, err
	}
	_ = os.Remove(socket)
	// The keeper makes no other file, and this leaves no moment with a wider mode.
	unix.Umask(0o177)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	unix.Umask(0o077)
	if err != nil {
		return nil, fmt.Errorf("cannot open the socket of the terminal keeper: %w", err)
	}
	go func() {
		for {
			conn, err := listener.AcceptUnix()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				// Out of descriptors, most likely; some may be freed.
				time.Sleep(50 * time.Millisecond)
			default:
				go k.serve(conn)
			}
		}
	}()
	return listener, nil
}

// serve hangs up on a request that it cannot meet.
func (k *keeper) serve(conn *net.UnixConn) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(callLimit))
	var asked request
	received, err := receive(conn, &asked)
	k.mu.Lock()
	defer k.mu.Unlock()
	if err != nil || k.terminals == nil {
		return
	}
	answer, master := reply{Keeper: probes.Self()}, noDescriptor
	held, isHeld := k.terminals[asked.Handle.Marker]
	switch {
	case asked.Verb == verbHold && received != noDescriptor:
		k.drop(asked.Handle.Marker)
		k.terminals[asked.Handle.Marker] = terminal{asked.Dir, asked.Handle, received}
	case asked.Verb == verbFetch && isHeld:
		master = held.master
	case asked.Verb == verbDrop:
		k.drop(asked.Handle.Marker)
	case asked.Verb == verbList:
		for _, t := range k.terminals {
			if t.dir == asked.Dir {
				answer.Handles = append(answer.Handles, t.handle)
			}
		}
	default:
		return
	}
	_ = send(conn, answer, master)
}

func (k *keeper) drop(marker string) {
	if t, held := k.terminals[marker]; held {
		_ = unix.Close(t.master)
		delete(k.terminals, marker)
	}
}

// decideToLeave first drops the terminals that nothing uses, as there may be no supervisor to say so.
func (k *keeper) decideToLeave() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	for marker, t := range k.terminals {
		if t.isUnused() {
			k.drop(marker)
		}
	}
	if len(k.terminals) == 0 {
		k.terminals = nil
	}
	return k.terminals == nil
}

func (t terminal) isUnused() bool {
	if runtime.GOOS == "darwin" {
		// macOS takes a terminal from all its users when the session's leader ends.
		return !t.handle.Leader.Alive()
	}
	// A command that has closed the terminal would still get SIGHUP from its end.
	watch := []unix.PollFd{{Fd: int32(t.master)}}
	_, _ = unix.Poll(watch, 0)
	return watch[0].Revents&unix.POLLHUP != 0 && !t.handle.Leader.Alive()
}
