//go:build unix

package probes

import (
	"os"
	"os/exec"
	"slices"
	"testing"
)

func TestAScannerSeesWhatStartsAndEndsBetweenItsLooks(t *testing.T) {
	scanner := Scanner{Omit: func(pid int) bool { return pid == os.Getpid() }}
	sees := func(pid int) bool {
		t.Helper()
		table, err := scanner.Snapshot(Self().Start)
		if err != nil {
			t.Fatal(err)
		}
		return slices.ContainsFunc(table.All(), func(p Process) bool { return p.PID == pid })
	}
	if sees(os.Getpid()) {
		t.Error("it has a process that it was to omit")
	}

	child := exec.Command("sleep", "600")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	// The second look may go by the first one's listing.
	for look := range 2 {
		if !sees(child.Process.Pid) {
			t.Errorf("look %d lacks a process that started after an earlier one", look+1)
		}
	}
	_ = child.Process.Kill()
	_ = child.Wait()
	if sees(child.Process.Pid) {
		t.Error("it still has a process that has ended")
	}
}
