package daemon

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

// Output is the file that a daemon prints to.
func (r Record) Output() string { return filepath.Join(r.Home, "daemon.out") }

// Start launches the daemon that a record describes, and returns before it is ready.
// It picks a Port, Home, PaseoBin and WebDist that are not given. If one of that name runs, it returns that one.
func (s Store) Start(ctx context.Context, r Record) (_ Record, started bool, err error) {
	if _, err := s.Load(r.Name); err != nil {
		return r, false, err
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return r, false, err
	}
	defer unlock()
	if old, err := s.Load(r.Name); err != nil {
		return r, false, err
	} else if old != nil && old.Live() {
		return *old, false, nil
	} else if old != nil {
		old.KeepHome = old.KeepHome || old.Home == r.Home
		if _, err := s.Stop(ctx, *old); err != nil {
			return r, false, err
		}
	}
	if r.Port, err = s.freePort(r.Port); err != nil {
		return r, false, err
	}
	if err := s.findPaseo(ctx, &r); err != nil {
		return r, false, err
	}
	r.URL, r.Home = guard.URL(r.Port), cmp.Or(r.Home, s.Env.NewHome(r.Name, rand.Text()[:8]))
	r.StartedAt = time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	if err := s.Env.MakeHome(r.Home); err != nil {
		return r, false, err
	}
	// The intent comes first: with it, the daemon is found whenever its starter dies.
	if err = s.Save(r); err == nil {
		r.PID, err = s.spawn(r)
	}
	if err == nil {
		err = cmp.Or(s.Save(r), os.WriteFile(filepath.Join(r.Home, "ppd.pid"), []byte(strconv.Itoa(r.PID)+"\n"), 0o600))
	}
	if err != nil {
		_, stopErr := s.Stop(ctx, r)
		return r, false, errors.Join(err, stopErr)
	}
	return r, true, nil
}

func (s Store) findPaseo(ctx context.Context, r *Record) (err error) {
	if r.PaseoBin, err = paseo.Find(s.Env, r.PaseoBin); err != nil {
		return err
	}
	webDist, err := paseo.FindWeb(s.Env, api.Value(r.WebDist), r.PaseoBin)
	r.WebDist, r.PaseoVersion = api.OrNil(webDist), api.OrNil(paseo.Version(ctx, s.Env, r.PaseoBin))
	return err
}

func (s Store) freePort(wanted int) (int, error) {
	// A daemon takes seconds to bind its port.
	claimed := map[int]string{}
	for _, name := range s.Names() {
		if other, _ := s.Load(name); other != nil && other.Live() {
			claimed[other.Port] = fmt.Sprintf("the dev daemon %q", name)
		}
	}
	holder := func(port int) (string, error) {
		if name := claimed[port]; name != "" {
			return name, nil
		}
		listeners, err := probes.Listeners(port)
		if err != nil {
			return "", fmt.Errorf("cannot tell whether port %d is free: %w", port, err)
		} else if len(listeners) == 0 {
			return "", nil
		}
		return probes.DescribeHolder(listeners), nil
	}
	if wanted != 0 {
		if err := guard.Port(wanted); err != nil {
			return 0, err
		}
		if name, err := holder(wanted); err != nil {
			return 0, err
		} else if name != "" {
			return 0, fmt.Errorf("port %d is held by %s; stop that, or choose another port", wanted, name)
		}
		return wanted, nil
	}
	for port := guard.FirstPort; port <= guard.LastPort; port++ {
		if name, err := holder(port); err != nil {
			return 0, err
		} else if name == "" {
			return port, nil
		}
	}
	return 0, fmt.Errorf("no port from %d to %d is free; name one with --port", guard.FirstPort, guard.LastPort)
}

func (s Store) spawn(r Record) (pid int, err error) {
	config, _ := json.MarshalIndent(guard.Config(r.Port, api.Value(r.WebDist)), "", "  ")
	if err := os.WriteFile(filepath.Join(r.Home, "config.json"), config, 0o600); err != nil {
		return 0, err
	}
	// A kept home has its last daemon's, which would read as ready.
	_ = os.Remove(r.pidFile())
	output, err := os.OpenFile(r.Output(), os.O_WRONLY|os.O_CREATE|os.O_APPEND|os.O_TRUNC, 0o600)
	if err != nil {
		return 0, err
	}
	defer output.Close()
	cmd, err := s.CLI(r).Command("daemon", "run")
	if err != nil {
		return 0, err
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.Home, output, output
	return detach(cmd, s.Env.ForDaemon(r.Home, r.Port, api.Value(r.WebDist)))
}

// detach starts a program that outlives its starter, and is part of no unit.
func detach(cmd *exec.Cmd, env guard.Env) (pid int, err error) {
	env[unit.MarkerVariable] = unit.NoUnit
	cmd.Env, cmd.SysProcAttr = env.List(), &syscall.SysProcAttr{Setsid: true}
	if err := unit.Untagged(cmd.Start); err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", cmd.Path, err)
	}
	go func() { _ = cmd.Wait() }()
	return cmd.Process.Pid, nil
}

// Caffeinate keeps a Mac awake for as long as the daemon runs.
func (s Store) Caffeinate(r Record) (Record, error) {
	program, err := paseo.Program(s.Env, "caffeinate")
	if err != nil {
		return r, errors.New("there is no caffeinate here, so the machine may sleep; it comes with macOS")
	}
	if r.CaffeinatePID, err = detach(exec.Command(program, "-dims", "-w", strconv.Itoa(r.PID)), s.Env.Scrubbed()); err != nil {
		return r, err
	}
	return r, s.Save(r)
}
