//go:build unix

package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

const (
	defaultPort = 5432
	// A shutdown writes a checkpoint, for which pg_ctl too waits this long.
	shutdownLimit = time.Minute
	orphanLimit   = 10 * time.Second
)

// configuredPort asks the server's program, which knows every include and override.
func (l launch) configuredPort() int {
	install, err := l.install()
	who, accountErr := accountFor(l.dataDir)
	if err != nil || accountErr != nil {
		return defaultPort
	}
	output, _ := command(context.Background(), who, install.Program("postgres"), append([]string{"-C", "port"}, l.locationArgs()...)...).Output()
	port, _ := strconv.Atoi(strings.TrimSpace(string(output)))
	return cmp.Or(port, defaultPort)
}

// spawn starts a postmaster in a session of its own, which outlives paddock.
func spawn(l launch, install pg.Install, who account, logFile string) (probes.Identity, error) {
	log, err := os.OpenFile(logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return probes.Identity{}, fmt.Errorf("cannot open its log: %w", err)
	}
	defer log.Close()
	args := l.locationArgs()
	if l.port != 0 {
		args = append(args, "-p", strconv.Itoa(l.port))
	}
	cmd := command(context.Background(), who, install.Program("postgres"), args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := unit.Untagged(cmd.Start); err != nil {
		return probes.Identity{}, fmt.Errorf("cannot run %s: %w", cmd.Path, err)
	}
	process, _ := probes.Lookup(cmd.Process.Pid)
	go func() { _ = cmd.Wait() }()
	return process.Identity, nil
}

// clearStale deals with a pid file whose server is gone. It signals nothing
// that the file names, and removes it only when it is provably stale.
func clearStale(ctx context.Context, l launch, file probes.Postmaster) error {
	dataDir := l.dataDir
	path := filepath.Join(dataDir, "postmaster.pid")
	if l.owned && exists(dataDir) {
		// Nobody else starts paddock's own, so a file that is empty, or came with a copy, means nothing.
		if err := endOrphans(ctx, dataDir); err != nil {
			return err
		}
		if now, err := probes.ReadPostmaster(dataDir); err != nil || now.Running || !now.Present {
			return err
		}
		if file.DataDir == "" || file.Process.PID != 0 {
			return os.Remove(path)
		}
	}
	if !file.Present || l.owned {
		return nil
	}
	if file.DataDir == "" {
		return fmt.Errorf("%s is empty; if no server is starting there, delete it", path)
	}
	if file.DataDir != "" && !probes.SameFile(file.DataDir, dataDir) {
		// A server in a container sees other paths and other pids.
		return fmt.Errorf("%s is from a server that knows this folder as %s, perhaps in a container; stop that server or, if there is none, delete the file", path, file.DataDir)
	}
	// Backends notice that their postmaster has died, but a busy one not until its statement ends.
	if err := endOrphans(ctx, dataDir); err != nil {
		return err
	}
	if now, err := probes.ReadPostmaster(dataDir); err != nil || now.Running || now.Process.PID == 0 {
		// With the pid unused, the server's own check of the file is the better one.
		return err
	}
	return os.Remove(path)
}

// endOrphans ends the backends of a dead postmaster, as it would have done itself.
func endOrphans(ctx context.Context, dataDir string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), orphanLimit)
	defer cancel()
	var left []probes.Process
	err := probes.Poll(ctx, func() bool {
		table, err := probes.Snapshot()
		if now, _ := probes.ReadPostmaster(dataDir); err != nil || now.Running {
			return true
		}
		left = table.Postgres(dataDir)
		for _, p := range left {
			_ = signalAwake(p.Identity, syscall.SIGQUIT)
		}
		return len(left) == 0
	})
	if err != nil {
		return fmt.Errorf("%s of its last server will not end", unit.Describe(left))
	}
	return nil
}

// signalAwake also continues the process and its children, since a suspended one acts on no signal.
func signalAwake(process probes.Identity, signal syscall.Signal) error {
	if !process.Alive() {
		return nil
	}
	family := probes.Family(process.PID)
	err := unit.Signal(process, signal)
	for _, member := range family {
		_ = unit.Signal(member.Identity, syscall.SIGCONT)
	}
	return err
}

// shutDown asks for a fast shutdown, since a smart one waits for connection
// pools that never leave. Forced, it asks for an immediate one, which the next
// start recovers from. It never kills: that would strand the backends.
func shutDown(ctx context.Context, postmaster probes.Identity, dataDir string) error {
	if err := signalAwake(postmaster, syscall.SIGINT); err != nil {
		return fmt.Errorf("cannot signal its server: %w", err)
	}
	waiting, cancel := probes.WithAwakeTimeout(ctx, shutdownLimit)
	defer cancel()
	_, _, err := probes.AwaitExit(waiting, postmaster)
	if errors.Is(err, context.Canceled) {
		_ = unit.Signal(postmaster, syscall.SIGQUIT)
		waiting, cancel := probes.WithAwakeTimeout(context.WithoutCancel(ctx), shutdownLimit)
		defer cancel()
		_, _, err = probes.AwaitExit(waiting, postmaster)
	}
	if err != nil {
		return fmt.Errorf("its server (pid %d) is still shutting down after %s; wait, or add --force for an immediate shutdown", postmaster.PID, shutdownLimit)
	}
	return endOrphans(ctx, dataDir)
}
