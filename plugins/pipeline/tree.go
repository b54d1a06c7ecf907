package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

// The markers on all that one step, and one run of a pipeline, has started.
const (
	StepVariable = "PADDOCK_STEP"
	RunVariable  = "PADDOCK_RUN"
)

const defaultGrace = 5 * time.Second

// A tree is what a command has started. It shares paddock's process group, so
// it is known by descent and by its marker.
type tree struct {
	variable, marker string
	since            uint64
	known            []probes.Identity
	// spareDetached leaves what has a session of its own, such as a build daemon.
	spareDetached bool
}

func (t *tree) members() (members []probes.Process, err error) {
	table, err := probes.Snapshot()
	if err != nil {
		return nil, err
	}
	self, _ := probes.Lookup(os.Getpid())
	var add func(probes.Process)
	add = func(p probes.Process) {
		marker, _ := probes.Variable(p.PID, unit.MarkerVariable)
		if p.Session != self.Session && (t.spareDetached || marker == unit.NoUnit) || slices.Contains(members, p) {
			return
		}
		members = append(members, p)
		for _, child := range table.Children(p.PID) {
			add(child)
		}
	}
	marked := table.WithVariable(t.variable, t.marker, t.since)
	for _, p := range table.All() {
		if slices.Contains(t.known, p.Identity) || slices.Contains(marked, p) {
			add(p)
		}
	}
	t.known = t.known[:0]
	for _, p := range members {
		t.known = append(t.known, p.Identity)
	}
	return members, nil
}

func (t *tree) stop(grace time.Duration) error {
	ladder := unit.Ladder{Look: t.members, Steps: unit.TermThenKill(cmp.Or(grace, defaultGrace))}
	// An interrupted step gets its whole grace too.
	return ladder.Stop(context.Background())
}

// WatchdogCommand is the hidden command that runs Watch.
const WatchdogCommand = "watch-steps"

// A watchdog is a process that stops the steps if paddock is killed.
type watchdog struct {
	once   sync.Once
	marker string
	cmd    *exec.Cmd
	leash  io.WriteCloser
}

// start returns the marker that the watchdog looks for.
func (w *watchdog) start() string {
	w.once.Do(func() {
		w.marker = rand.Text()
		self, err := os.Executable()
		cmd := exec.Command(self, WatchdogCommand, w.marker)
		cmd.Args[0], cmd.Dir, cmd.SysProcAttr = "paddock", "/", &syscall.SysProcAttr{Setsid: true}
		if err == nil {
			w.leash, err = cmd.StdinPipe()
		}
		if err == nil && cmd.Start() == nil {
			w.cmd = cmd
		}
	})
	return w.marker
}

func (w *watchdog) dismiss() {
	if w.cmd != nil {
		_ = w.cmd.Process.Kill()
		_ = w.cmd.Wait()
		w.cmd = nil
	}
}

// Watch waits for the end of its input, which comes when the process that runs
// the steps has died, and then stops them.
func Watch(input io.Reader, marker string) {
	_, _ = io.Copy(io.Discard, input)
	steps := tree{variable: RunVariable, marker: marker}
	// Nobody is left to tell of a failure.
	_ = steps.stop(defaultGrace)
}
