package unit

import (
	"bufio"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-run/paddock/probes"
)

// startDeaf starts a process that ignores SIGTERM, and returns once it does.
func startDeaf(t *testing.T) probes.Process {
	t.Helper()
	cmd := exec.Command("sh", "-c", "trap '' TERM; echo; exec sleep 600")
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	_, _ = bufio.NewReader(output).ReadByte()
	p, _ := probes.Lookup(cmd.Process.Pid)
	return p
}

func TestLadderKillsAndWaitsWhenItsContextHasEnded(t *testing.T) {
	p := startDeaf(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	look := func() ([]probes.Process, error) {
		if p.Alive() {
			return []probes.Process{p}, nil
		}
		return nil, nil
	}
	if err := (Ladder{Look: look, Steps: TermThenKill(time.Hour)}).Stop(ctx); err != nil || p.Alive() {
		t.Errorf("got %v, and alive is %t", err, p.Alive())
	}
}

func TestLadderGoesByWhatEachLookFinds(t *testing.T) {
	one := probes.Process{Identity: probes.Identity{PID: 11}, Name: "one"}
	two := probes.Process{Identity: probes.Identity{PID: 12}, Name: "two"}
	for _, test := range []struct {
		name  string
		grace time.Duration
		// The look after the last of these fails.
		looks     [][]probes.Process
		sent      []string
		wantError string
	}{
		{"nothing to stop", time.Hour, [][]probes.Process{nil}, nil, ""},
		{"the first look fails", time.Hour, nil, nil, "cannot look"},
		{"a later look fails", time.Hour, [][]probes.Process{{one}}, []string{"one terminated"}, "cannot look"},
		{"each is signalled once", time.Hour, [][]probes.Process{{one}, {one, two}, {two}, nil}, []string{"one terminated", "two terminated"}, ""},
		{"one outlasts every step", 0, [][]probes.Process{{one}, {one}, {one}}, []string{"one terminated", "one killed"}, "one (pid 11): still there"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var sent []string
			err := Ladder{
				Steps: []Step{{syscall.SIGTERM, test.grace}, {syscall.SIGKILL, 0}},
				Look: func() (left []probes.Process, err error) {
					if len(test.looks) == 0 {
						return nil, errors.New("cannot look")
					}
					left, test.looks = test.looks[0], test.looks[1:]
					return left, nil
				},
				Send: func(processes []probes.Process, signal syscall.Signal) {
					for _, p := range processes {
						sent = append(sent, p.Name+" "+signal.String())
					}
				},
			}.Stop(t.Context())
			if (err == nil) != (test.wantError == "") || err != nil && !strings.Contains(err.Error(), test.wantError) {
				t.Errorf("got the error %v, want %q", err, test.wantError)
			}
			if !slices.Equal(sent, test.sent) {
				t.Errorf("sent %q, want %q", sent, test.sent)
			}
		})
	}
}

func TestStopProcessKillsOnlyIfItsCallerStays(t *testing.T) {
	p := startDeaf(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := StopProcess(ctx, p, time.Hour); !errors.Is(err, context.Canceled) || !p.Alive() {
		t.Errorf("after the caller left: got %v, and alive is %t", err, p.Alive())
	}
	if err := StopProcess(t.Context(), p, 0); err != nil || p.Alive() {
		t.Errorf("got %v, and alive is %t", err, p.Alive())
	}
}
