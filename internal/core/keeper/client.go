//go:build unix

package keeper

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

func call(dataDir string, asked request, master int) (answer reply, fd int, err error) {
	socket := socketPath(dataDir)
	if err := api.CheckPrivate(filepath.Dir(socket)); err != nil {
		return answer, noDescriptor, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return answer, noDescriptor, err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(callLimit))
	if err := send(conn, asked, master); err != nil {
		return answer, noDescriptor, err
	}
	fd, err = receive(conn, &answer)
	return answer, fd, err
}

// Hold gives the keeper a copy of a unit's terminal, and starts a keeper if none
// runs. It returns the keeper. dir is the folder of the unit's record.
func Hold(ctx context.Context, dataDir, dir string, handle unit.Handle, terminal syscall.Conn) (probes.Identity, error) {
	raw, err := terminal.SyscallConn()
	if err != nil {
		return probes.Identity{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	var answer reply
	_ = probes.Poll(ctx, func() (settled bool) {
		if raw.Control(func(master uintptr) {
			answer, _, err = call(dataDir, request{verbHold, dir, handle}, int(master))
		}) != nil {
			err = os.ErrClosed
			return true
		}
		if err == nil {
			return true
		}
		if failure := start(dataDir); failure != nil {
			err = failure
			return true
		}
		return false
	})
	if err == nil && answer.Keeper.PID == 0 {
		err = ctx.Err()
	}
	return answer.Keeper, err
}

// started holds the data directories for which a keeper that was started here runs.
var started sync.Map

func start(dataDir string) error {
	if _, runs := started.LoadOrStore(dataDir, nil); runs {
		return nil
	}
	program, err := os.Executable()
	cmd := exec.Command(program, Command, dataDir)
	cmd.Args[0], cmd.Dir = "paddock", "/"
	// It may live for weeks, so it gets nobody's environment.
	cmd.Env = []string{"PADDOCK_DATA_DIR=" + dataDir, unit.MarkerVariable + "=" + unit.NoUnit, "GOMAXPROCS=1"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err == nil {
		err = unit.Untagged(cmd.Start)
	}
	if err != nil {
		started.Delete(dataDir)
		return fmt.Errorf("cannot start the terminal keeper: %w", err)
	}
	go func() {
		_ = cmd.Wait()
		started.Delete(dataDir)
	}()
	return nil
}

// List returns the units of a folder whose terminals are held. With no keeper there are none.
func List(dataDir, dir string) []unit.Handle {
	answer, _, _ := call(dataDir, request{Verb: verbList, Dir: dir}, noDescriptor)
	return answer.Handles
}

// Fetch returns a copy of the master of a unit's terminal.
func Fetch(dataDir string, handle unit.Handle) (*os.File, error) {
	_, fd, err := call(dataDir, request{Verb: verbFetch, Handle: handle}, noDescriptor)
	if err != nil {
		return nil, err
	} else if fd == noDescriptor {
		return nil, errors.New("no descriptor is free for the terminal")
	}
	return os.NewFile(uintptr(fd), "terminal"), nil
}

// Drop has the keeper close its copy of a unit's terminal, if it has one.
func Drop(dataDir string, handle unit.Handle) {
	_, _, _ = call(dataDir, request{Verb: verbDrop, Handle: handle}, noDescriptor)
}
