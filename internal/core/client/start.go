package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/core/version"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

const (
	startLimit  = 30 * time.Second
	upgradeWait = time.Second
)

// reach returns a connection to a supervisor that is as new as this binary.
// started, if set, delivers when one that this client has started exits.
func (c *Client) reach(ctx context.Context, started <-chan error) (*connection, error) {
	if err := c.settings.MakeDataDir(); err != nil {
		return nil, err
	}
	askedToRetire := map[probes.Identity]bool{}
	for began := time.Now(); time.Since(began) < startLimit; {
		conn, err := dial(ctx, c.settings.DataDir)
		switch {
		case err == nil && c.program == "" && !askedToRetire[conn.hello.Supervisor] && version.Build().NewerThan(conn.hello.Build):
			askedToRetire[conn.hello.Supervisor] = true
			if retired, err := retire(ctx, conn); !retired && err == nil {
				c.warn(fmt.Sprintf("the supervisor (pid %d) is an older paddock; it is replaced once it runs no `tty: true` process or dashboard terminal, and is not `paddock serve`", conn.hello.Supervisor.PID))
			}
			continue
		case err == nil && c.program == "" && !askedToRetire[conn.hello.Supervisor] && !conn.hello.Build.NewerThan(version.Build()) && unit.FreerThan(conn.hello.Freedom):
			// It could not give units this caller's limits and niceness. The next one adopts them all.
			askedToRetire[conn.hello.Supervisor] = true
			_, _ = retire(ctx, conn)
			continue
		case !errors.Is(err, errLost):
			return conn, err
		case started == nil && (!c.lostToAnUpgrade() || time.Since(began) > upgradeWait):
			if started, err = startSupervisor(c.settings, c.program); err != nil {
				return nil, err
			}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case err := <-started:
			started = nil
			// With no error it lost the lock, to one that is starting or leaving.
			if err != nil {
				return nil, err
			}
		case <-time.After(probes.Pace(time.Since(began))):
		}
	}
	return nil, fmt.Errorf("a supervisor holds %s but does not answer; see %s", c.settings.DataDir, api.LogPath(c.settings.DataDir))
}

// lostToAnUpgrade tells a supervisor that made way from one that was killed,
// which leaves its socket behind. The newer paddock is to start the next.
func (c *Client) lostToAnUpgrade() bool {
	_, err := os.Stat(api.SocketPath(c.settings.DataDir))
	return c.stay != nil && err != nil
}

func retire(ctx context.Context, conn *connection) (bool, error) {
	retired, err := ask(ctx, conn, api.Retire)
	if retired {
		ctx, cancel := context.WithTimeout(ctx, startLimit)
		defer cancel()
		_, _, _ = probes.AwaitExit(ctx, conn.hello.Supervisor)
	}
	return retired, err
}

// Retire asks a running supervisor, if there is one, to make way.
func Retire(ctx context.Context, config settings.Settings) {
	if conn, err := dial(ctx, config.DataDir); err == nil {
		_, _ = retire(ctx, conn)
	}
}

// startSupervisor runs this very program, unless it is given another.
func startSupervisor(config settings.Settings, program string) (<-chan error, error) {
	if program == "" {
		var err error
		if program, err = os.Executable(); err != nil {
			return nil, fmt.Errorf("cannot start the supervisor: %w", err)
		}
	}
	cmd := exec.Command(program, "serve", "--on-demand")
	cmd.Args[0], cmd.Dir = "paddock", "/"
	// A PGSERVICE or PGOPTIONS of this shell must not steer the connections of every project.
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PG") })
	cmd.Env = append(inherited, append(config.Variables(), unit.MarkerVariable+"="+unit.NoUnit)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// It reports a failure to start on stdout, which works on a full disk too.
	var report bytes.Buffer
	cmd.Stdout = &report
	if log, err := os.OpenFile(api.LogPath(config.DataDir), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		defer log.Close()
		cmd.Stderr = log
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the supervisor: %w", err)
	}
	exited := make(chan error, 1)
	go func() {
		_ = cmd.Wait()
		var failure api.Error
		switch {
		case json.Unmarshal(report.Bytes(), &failure) == nil:
			exited <- &failure
		case cmd.ProcessState.ExitCode() > 0:
			exited <- fmt.Errorf("the supervisor failed to start; see %s", api.LogPath(config.DataDir))
		default:
			exited <- nil
		}
	}()
	return exited, nil
}
