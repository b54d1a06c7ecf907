package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

const patience = 30 * time.Second

// programs holds paddock and paddock-tray. It is on nobody's PATH.
var programs string

var buildPrograms = sync.OnceValues(func() ([]byte, error) {
	// As .goreleaser.yaml builds a release.
	const version = "github.com/paddock-run/paddock/internal/core/version"
	public, _ := releaseKeys()
	flags := fmt.Sprintf("-ldflags=-s -w -X %s.release=v1.0.0 -X %[1]s.UpdateKey=%s", version, public)
	return exec.Command("go", "build", "-buildvcs=false", flags, "-o", programs, ".", "../paddock").CombinedOutput()
})

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "tray"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(programs)
	m.Run()
}

// A desktop is one user's session: a home, a data directory, a bus and a panel.
type desktop struct {
	*panel
	t    *testing.T
	root string
	env  []string
	bus  *exec.Cmd
	// programs is the folder that paddock and the tray are run from.
	programs string
	releases *releases
}

// No service is activated on this bus, so nothing of the machine's own desktop starts.
const busConfig = `<busconfig><type>session</type><listen>unix:path=%s/bus</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

func newDesktop(t *testing.T) *desktop {
	need(t, "dbus-daemon")
	t.Parallel()
	if output, err := buildPrograms(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// Short enough for a socket.
	root, err := os.MkdirTemp("/tmp", "tray")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	d := &desktop{t: t, root: root, programs: programs, env: []string{
		"PATH=" + root + "/bin:" + os.Getenv("PATH"), "HOME=" + root, "BROWSER=" + root + "/bin/default-browser",
		"PADDOCK_DATA_DIR=" + root + "/data", "PADDOCK_PORT=0", "PADDOCK_START_SETTLE_MS=0",
	}}
	d.releases = newReleases(t)
	d.env = append(d.env, "PADDOCK_UPDATE_URL="+d.releases.URL)
	d.write("bin/google-chrome", "#!/bin/sh\n[ ! -e ~/broken ] && echo \"$@\" >~/window\n")
	d.write("bin/default-browser", "#!/bin/sh\necho \"$@\" >~/tab\n")
	d.write("bus.conf", fmt.Sprintf(busConfig, root))
	var address string
	d.bus, address = d.server("dbus-daemon", "--config-file=bus.conf", "--print-address")
	d.env = append(d.env, "DBUS_SESSION_BUS_ADDRESS="+address)
	d.panel = newPanel(t, address)
	t.Cleanup(d.tearDown)
	return d
}

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("missing program: %s", program)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (d *desktop) write(name, text string) {
	path := filepath.Join(d.root, name)
	must(d.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(d.t, os.WriteFile(path, []byte(text), 0o755))
}

func (d *desktop) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(d.root, name))
	return string(text)
}

func (d *desktop) command(program string, args ...string) *exec.Cmd {
	if strings.HasPrefix(program, "paddock") {
		program = filepath.Join(d.programs, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = d.root, d.env
	return cmd
}

// server returns once the program has printed its address.
func (d *desktop) server(program string, args ...string) (*exec.Cmd, string) {
	cmd := d.command(program, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	stdout, err := cmd.StdoutPipe()
	must(d.t, err)
	must(d.t, cmd.Start())
	d.t.Cleanup(func() { _ = cmd.Process.Signal(syscall.SIGTERM); _ = cmd.Wait() })
	address, err := bufio.NewReader(stdout).ReadString('\n')
	must(d.t, err)
	return cmd, strings.TrimSpace(address)
}

func (d *desktop) paddock(args ...string) string {
	d.t.Helper()
	cmd, stderr := d.command("paddock", args...), &bytes.Buffer{}
	cmd.Stderr = stderr
	output, err := cmd.Output()
	if err != nil {
		d.t.Fatalf("paddock %v: %v\n%s%s", args, err, output, stderr)
	}
	return string(output)
}

// project writes a file, and returns the flag that names it.
func (d *desktop) project(folder, text string) string {
	d.write(folder+"/paddock.yaml", text)
	return "--file=" + folder + "/paddock.yaml"
}

func (d *desktop) status(args ...string) (status api.Status) {
	d.t.Helper()
	must(d.t, json.Unmarshal([]byte(d.paddock(append([]string{"status", "--json"}, args...)...)), &status))
	return status
}

// startTray returns once the panel has its icon.
func (d *desktop) startTray(args ...string) *exec.Cmd {
	d.t.Helper()
	cmd := d.command("paddock-tray", args...)
	cmd.Stderr = d.t.Output()
	must(d.t, cmd.Start())
	d.t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	select {
	case d.item = <-d.registered:
	case <-time.After(patience):
		d.t.Fatal("the tray did not register with the panel")
	}
	return cmd
}

// processes returns those of this desktop whose command line starts with prefix.
func (d *desktop) processes(prefix string) (found []probes.Process) {
	table, err := probes.Snapshot()
	must(d.t, err)
	for _, p := range table.WithVariable("PADDOCK_DATA_DIR", d.root+"/data", 0) {
		if strings.HasPrefix(strings.Join(probes.CommandLine(p.PID), " "), prefix) {
			found = append(found, p)
		}
	}
	return found
}

func (d *desktop) kill(prefix string) {
	d.t.Helper()
	var found []probes.Process
	d.eventually("one process runs "+prefix, func() bool { found = d.processes(prefix); return len(found) == 1 })
	must(d.t, unit.Signal(found[0].Identity, syscall.SIGKILL))
	_, _, _ = probes.AwaitExit(context.Background(), found[0].Identity)
}

func (d *desktop) wantRunning(prefix string, count int) {
	d.t.Helper()
	if found := d.processes(prefix); len(found) != count {
		d.t.Fatalf("%d processes run %s, want %d", len(found), prefix, count)
	}
}

// tearDown kills the supervisor first, so that it restarts nothing.
func (d *desktop) tearDown() {
	d.eventually("nothing is left", func() bool {
		left := append(d.processes("paddock serve"), d.processes("")...)
		for _, p := range left {
			_ = unit.Signal(p.Identity, syscall.SIGKILL)
		}
		return len(left) == 0
	})
}
