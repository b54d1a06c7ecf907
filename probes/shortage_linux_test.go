package probes

import (
	"syscall"
	"testing"
)

func TestALookWithNoDescriptorsFailsAndFindsNothingGone(t *testing.T) {
	self := Self()
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 0, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit) }()
	alive := false
	if err := Reliably(func() { alive = self.Alive() }); err == nil || !alive {
		t.Errorf("got alive %v and the error %v; want true and an error", alive, err)
	}
	if _, err := Snapshot(); err == nil {
		t.Error("a snapshot succeeded")
	}
}
