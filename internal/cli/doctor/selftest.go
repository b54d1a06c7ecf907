package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/version"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"golang.org/x/sys/unix"
)

const (
	burstLines    = 100_000
	trialPatience = 5 * time.Second
	// DaemonFlag makes doctor start a daemon for the self-test, since no shell can leave its session.
	DaemonFlag = "self-test-daemon"
)

var selfTestFile = fmt.Sprintf(`processes:
  daemon: {command: '"$SELF" doctor --%s && exec sleep 600', daemon: true}
  child: {command: exec sleep 600}
  burst: {command: 'seq %d', once: true}
  watcher: {command: exec sleep 600, watch: [src/*]}
`, DaemonFlag, burstLines)

// StartDaemon leaves a process with no parent, session or output in common with the caller.
func StartDaemon() error {
	cmd := exec.Command("/bin/sh", "-c", "sleep 600 & echo $! > daemon.pid")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Run()
}

// A trial is a project and a data directory that last for one self-test.
type trial struct {
	ctx           context.Context
	program, root string
	// started holds all that must not be left behind.
	started []probes.Identity
}

// SelfTest proves the promises with a paddock program. It uses none of the user's data or environment but the PATH.
func SelfTest(ctx context.Context, program string) []Check {
	var system unix.Utsname
	_ = unix.Uname(&system)
	checks := []Check{passed("paddock", fmt.Sprintf("%s on %s/%s %s", version.Build().Version, runtime.GOOS, runtime.GOARCH, unix.ByteSliceToString(system.Release[:])))}
	root, err := os.MkdirTemp("", "paddock-self-test")
	t := &trial{ctx: ctx, program: program, root: root}
	if err == nil {
		defer t.end()
		err = errors.Join(os.Mkdir(filepath.Join(root, "src"), 0o700), os.WriteFile(filepath.Join(root, "paddock.yaml"), []byte(selfTestFile), 0o600))
	}
	if err != nil {
		return append(checks, amiss(Failed, "self-test", err.Error(), "set TMPDIR to a folder that you can write to"))
	}
	for _, promise := range []struct {
		name  string
		prove func() error
	}{
		{"a double fork is stopped", t.stopsDaemon},
		{"a port's owner is named", t.namesOwner},
		{"a killed supervisor's child is adopted", t.adoptsChild},
		{"a burst of output arrives whole", t.keepsOutput},
		{"a save is noticed", t.noticesSave},
	} {
		began := time.Now()
		if err := promise.prove(); err != nil {
			checks = append(checks, amiss(Failed, promise.name, strings.ReplaceAll(err.Error(), root, "TRIAL"), "report this as a bug, with all of this output"))
		} else {
			checks = append(checks, passed(promise.name, fmt.Sprintf("in %d ms", time.Since(began).Milliseconds())))
		}
	}
	return checks
}

func (t *trial) run(args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(t.ctx, 6*trialPatience)
	defer cancel()
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, t.program, args...)
	cmd.Dir, cmd.Stderr = t.root, &complaint
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.root, "SELF=" + t.program, "PADDOCK_DATA_DIR=" + filepath.Join(t.root, "data"),
		"PADDOCK_PORT=0", "PADDOCK_START_SETTLE_MS=0",
	}
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("paddock %s: %w: %s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return output, nil
}

func (t *trial) remember(pid int) probes.Identity {
	p, _ := probes.Lookup(pid)
	t.started = append(t.started, p.Identity)
	return p.Identity
}

// look returns a resource's process, and the supervisor's.
func (t *trial) look(id string) (process, supervisor probes.Identity, err error) {
	var status api.Status
	output, err := t.run("status", "--json", id)
	if err == nil {
		err = json.Unmarshal(output, &status)
	}
	if err != nil || len(status.Resources) != 1 || status.Resources[0].PID == nil || status.Supervisor == nil {
		return process, supervisor, errors.Join(fmt.Errorf("%s does not run", id), err)
	}
	return t.remember(*status.Resources[0].PID), t.remember(status.Supervisor.PID), nil
}

func (t *trial) up(id string) (process, supervisor probes.Identity, err error) {
	if _, err := t.run("up", "-d", id); err != nil {
		return process, supervisor, err
	}
	return t.look(id)
}

func (t *trial) await(holds func() bool, otherwise string) error {
	ctx, cancel := context.WithTimeout(t.ctx, trialPatience)
	defer cancel()
	if probes.Poll(ctx, holds) != nil {
		return errors.New(otherwise)
	}
	return nil
}

func (t *trial) end() {
	t.ctx = context.WithoutCancel(t.ctx)
	_, _ = t.run("down")
	for _, process := range t.started {
		_ = unit.Signal(process, syscall.SIGKILL)
		_ = t.await(func() bool { return !process.Alive() }, "")
	}
	_ = os.RemoveAll(t.root)
}

func (t *trial) stopsDaemon() error {
	if _, _, err := t.up("daemon"); err != nil {
		return err
	}
	var pid int
	if err := t.await(func() bool {
		text, _ := os.ReadFile(filepath.Join(t.root, "daemon.pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid != 0
	}, "the daemon did not start"); err != nil {
		return err
	}
	daemon := t.remember(pid)
	if _, err := t.run("stop", "daemon"); err != nil || !daemon.Alive() {
		return err
	}
	return errors.New("it still runs after `paddock stop`")
}

func (t *trial) namesOwner() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	var found struct{ Ports []api.Port }
	output, err := t.run("ports", "--json", port)
	if err == nil && (json.Unmarshal(output, &found) != nil || len(found.Ports) != 1 || api.Value(found.Ports[0].PID) != os.Getpid()) {
		return errors.New("`paddock ports` does not give the pid of a listener")
	}
	return err
}

func (t *trial) adoptsChild() error {
	child, supervisor, err := t.up("child")
	if err != nil {
		return err
	}
	_ = unit.Signal(supervisor, syscall.SIGKILL)
	if err := t.await(func() bool { return !supervisor.Alive() }, "the supervisor cannot be killed"); err != nil {
		return err
	}
	adopted, _, err := t.up("child")
	if err == nil && adopted != child {
		return errors.New("another was started in its place")
	}
	return err
}

func (t *trial) keepsOutput() error {
	if _, err := t.run("up", "-d", "burst"); err != nil {
		return err
	}
	output, err := t.run("logs", "--tail", strconv.Itoa(2*burstLines), "burst")
	next := 1
	for line := range strings.Lines(string(output)) {
		if strings.HasSuffix(line, " "+strconv.Itoa(next)+"\n") {
			next++
		}
	}
	if err == nil && next <= burstLines {
		return fmt.Errorf("line %d of %d is missing", next, burstLines)
	}
	return err
}

func (t *trial) noticesSave() error {
	first, _, err := t.up("watcher")
	if err == nil {
		err = os.WriteFile(filepath.Join(t.root, "src", "saved"), []byte("new"), 0o600)
	}
	if err != nil {
		return err
	}
	return t.await(func() bool { return !first.Alive() }, "the process was not restarted")
}
