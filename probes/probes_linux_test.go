//go:build !maclike

package probes

import (
	"net"
	"os"
	"os/exec"
	"reflect"
	"syscall"
	"testing"
)

func TestAZombieIsGoneAndTellsItsExitCode(t *testing.T) {
	cmd := exec.Command("sh", "-c", "exit 7")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// Not reaped until the end, as under a pid 1 that reaps nothing.
	defer func() { _ = cmd.Wait() }()
	child, _ := Lookup(cmd.Process.Pid)
	status, known, err := AwaitExit(t.Context(), child.Identity)
	if err != nil || known && syscall.WaitStatus(status).ExitStatus() != 7 {
		t.Fatalf("status %#x, known %v, error %v", status, known, err)
	}
	table, _ := Snapshot()
	if now, ok := Lookup(child.PID); !ok || !now.Zombie || child.Alive() || len(table.Children(os.Getpid())) > 0 {
		t.Fatalf("a zombie counts as alive: %+v", now)
	}
}

func TestANameCannotForgeTheFieldsAfterIt(t *testing.T) {
	s, ok := parseStat("12 (a) Z 1 (b) S 5 6 7 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 999 0 3\n")
	if !ok || s.name != "a) Z 1 (b" || s.zombie() || s.number(statSession) != 7 || s.number(statStart) != 999 {
		t.Fatalf("got %+v", s)
	}
}

func TestBothSocketTablesAgreeAndNameTheHolder(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	quick, _ := Listeners(port)
	slow, _ := procListeners(port)
	if len(quick) != 1 || quick[0].Address.String() != "127.0.0.1" || !reflect.DeepEqual(quick, slow) {
		t.Fatalf("sock_diag says %v, /proc says %v", quick, slow)
	}
	if owners := Owners(quick); len(owners) != 1 || owners[0].Identity != Self() {
		t.Fatalf("owners: %v", owners)
	}
}
