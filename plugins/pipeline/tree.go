package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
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

// A tree is what a command has started. It shares paddock's session, so it is
// known by descent, and by its marker or the tag that is made of that.
type tree struct {
	Marker  string `json:"marker"`
	Session int    `json:"session"`
	// Output names the pipe or terminal that the command writes to.
	Output string `json:"output"`
	// Root is the command, once it runs, and RootID its probes.Origin. They find what a Mac hides the marker of.
	Root   probes.Identity `json:"root"`
	RootID uint64          `json:"root_id"`
	known  []probes.Identity
	// spareDetached leaves all that has a session of its own, such as a build daemon.
	// Otherwise that is left only if it is no descendant and has let go of the output.
	spareDetached bool
}

func (t *tree) members() (members []probes.Process, err error) {
	unreliable := probes.Reliably(func() {
		var table *probes.Table
		if table, err = probes.Snapshot(); err == nil {
			members = t.membersIn(table)
		}
	})
	return members, cmp.Or(err, unreliable)
}

func (t *tree) membersIn(table *probes.Table) (members []probes.Process) {
	var add func(probes.Process)
	add = func(p probes.Process) {
		if p.PID == os.Getpid() || p.Session != t.Session && (t.spareDetached || unit.Supervised(p)) || slices.Contains(members, p) {
			return
		}
		members = append(members, p)
		for _, child := range table.Children(p.PID) {
			add(child)
		}
	}
	since := t.Root.Start
	for _, p := range slices.Concat(table.WithVariable(StepVariable, t.Marker, since), unit.TaggedWith(table, t.Marker, since), table.ForkedBy(t.RootID, since)) {
		// Where the OS does not name the output, anything may hold it.
		if p.Session == t.Session || t.Output == "" || slices.Contains(table.Writing(t.Output, since), p) {
			add(p)
		}
	}
	for _, p := range table.All() {
		if p.Identity == t.Root || slices.Contains(t.known, p.Identity) {
			add(p)
		}
	}
	t.known = t.known[:0]
	for _, p := range members {
		t.known = append(t.known, p.Identity)
	}
	return members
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

// watch tells the watchdog of a tree that is about to start, and returns the marker of the run.
func (w *watchdog) watch(t tree, lock *os.File) string {
	w.once.Do(func() {
		w.marker = rand.Text()
		self, err := os.Executable()
		cmd := exec.Command(self, WatchdogCommand, w.marker)
		cmd.Args[0], cmd.Dir, cmd.SysProcAttr = "paddock", "/", &syscall.SysProcAttr{Setsid: true}
		if lock != nil {
			cmd.ExtraFiles = []*os.File{lock}
		}
		if err == nil {
			w.leash, err = cmd.StdinPipe()
		}
		if err == nil && unit.Untagged(cmd.Start) == nil {
			w.cmd = cmd
		}
	})
	w.tell(t)
	return w.marker
}

// tell replaces what the watchdog knows of a tree.
func (w *watchdog) tell(t tree) {
	if w.cmd != nil {
		_ = json.NewEncoder(w.leash).Encode(t)
	}
}

func (w *watchdog) dismiss() {
	if w.cmd != nil {
		_ = w.cmd.Process.Kill()
		_ = w.cmd.Wait()
		w.cmd = nil
	}
}

// Watch reads which steps are started until its input ends, which comes when the
// process that runs them has died, and then stops them.
func Watch(input io.Reader, _ string) {
	var stops sync.WaitGroup
	trees := map[string]*tree{}
	for decoder := json.NewDecoder(input); ; {
		t := &tree{}
		if decoder.Decode(t) != nil {
			break
		}
		trees[t.Marker] = t
	}
	for _, t := range trees {
		// Nobody is left to tell of a failure.
		stops.Go(func() { _ = t.stop(defaultGrace) })
	}
	stops.Wait()
}
