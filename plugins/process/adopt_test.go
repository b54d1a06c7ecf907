//go:build unix

package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

func TestADaemonThatTheFirstLookMissedIsAdopted(t *testing.T) {
	// A table from before the fork stands for one that was read during it.
	missed, err := probes.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	r := &runner{dir: dir}
	intent := record{ID: "app", Boot: probes.BootID(), Handle: unit.NewHandle("app"), Launch: launch{Args: []string{"app"}, Daemon: true}}
	daemon := startWritingTo(t, filepath.Join(r.dir, "app."+intent.Handle.Marker+".out"))

	found, err := r.findAll(map[string]record{"app": intent}, missed)
	if err != nil || len(found) != 1 {
		t.Fatalf("found %d, with %v", len(found), err)
	}
	for in, matters := range found {
		if pid := in.record.Get().Now.PID; !matters || pid != daemon {
			t.Errorf("it is kept: %t, with pid %d; want pid %d, or it would be started twice", matters, pid, daemon)
		}
	}
}

// startWritingTo starts a process in a session of its own, with a unit's FIFO for its output.
func startWritingTo(t *testing.T, fifo string) (pid int) {
	t.Helper()
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := os.OpenFile(fifo, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	cmd := exec.Command("sleep", "600")
	cmd.Stdout, cmd.SysProcAttr = output, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return cmd.Process.Pid
}
