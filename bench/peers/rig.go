package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

const patience = 3 * time.Minute

// announcing is a process that tells the rig of its start, through a FIFO, and then does nothing.
const announcing = "echo $$ >started; exec sleep 1000"

// A rig is one tool's folder, for one run of one work.
type rig struct {
	tool
	sizes
	dir     string
	env     []string
	results *table
	// fifo is open for writing too, so that it never ends.
	fifo    *os.File
	started *bufio.Scanner
	bare    bare
}

func newRig(root string, t tool, size sizes, results *table) (*rig, error) {
	dir, err := os.MkdirTemp(root, "")
	if err != nil {
		return nil, err
	}
	r := &rig{tool: t, sizes: size, dir: dir, results: results, env: append(os.Environ(), "HOME="+dir, "PEERS_RIG="+dir)}
	if t.env != nil {
		r.env = append(r.env, t.env(dir)...)
	}
	// Paddock's data directory is there, as it is after any earlier use, and empty.
	if err := errors.Join(os.Mkdir(r.path("data"), 0o700), syscall.Mkfifo(r.path("started"), 0o600), syscall.Mkfifo(r.path("go"), 0o600)); err != nil {
		return nil, err
	}
	if r.fifo, err = os.OpenFile(r.path("started"), os.O_RDWR, 0); err != nil {
		return nil, err
	}
	r.started = bufio.NewScanner(r.fifo)
	return r, r.fifo.SetReadDeadline(time.Now().Add(patience))
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) isFloor() bool { return r.name == floor.name }

// close kills whatever has the rig's own variable, after a failure.
func (r *rig) close() error {
	r.bare.stop()
	for table, err := probes.Snapshot(); err == nil; table, err = probes.Snapshot() {
		left := table.WithVariable("PEERS_RIG", r.dir, 0)
		if len(left) == 0 {
			break
		}
		for _, p := range left {
			_ = unit.Signal(p.Identity, syscall.SIGKILL)
		}
	}
	return errors.Join(r.fifo.Close(), os.RemoveAll(r.dir))
}

func (r *rig) call(args ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	output, err := os.CreateTemp(r.dir, "output")
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.dir, r.env, output, output
	if err := cmd.Run(); err != nil {
		text, _ := os.ReadFile(output.Name())
		return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, text)
	}
	return nil
}

// measure records how long work takes, in milliseconds.
func (r *rig) measure(row string, work func() error) error {
	began := time.Now()
	err := work()
	r.results.add(row+", ms", r.name, float64(time.Since(began))/float64(time.Millisecond))
	return err
}

func (r *rig) declare(processes []process) error {
	if r.isFloor() {
		return nil
	}
	return os.WriteFile(r.path(r.file), []byte(r.config(r.dir, processes)), 0o600)
}

// launch starts the processes with no manager running, and records under row how long it takes until each has announced itself.
func (r *rig) launch(row string, processes []process) (running []probes.Identity, err error) {
	if err := r.declare(processes); err != nil {
		return nil, err
	}
	returned, began, pids := make(chan error, 1), time.Now(), []int{}
	go func() {
		var err error
		if r.isFloor() {
			err = r.bare.start(r, processes)
		} else {
			err = r.call(r.up...)
		}
		if err != nil {
			_ = r.fifo.SetReadDeadline(time.Now())
		}
		returned <- err
	}()
	for err == nil && len(pids) < len(processes) {
		var pid int
		pid, err = r.nextStart()
		pids = append(pids, pid)
	}
	if row != "" {
		r.results.add(row+", ms", r.name, float64(time.Since(began))/float64(time.Millisecond))
	}
	if err = errors.Join(<-returned, err); err != nil {
		return nil, err
	}
	for _, pid := range pids {
		p, _ := probes.Lookup(pid)
		running = append(running, p.Identity)
	}
	// The manager counts among what has to be gone after a stop.
	if child, _ := probes.Lookup(pids[0]); !r.isFloor() {
		manager, _ := probes.Lookup(child.Parent)
		running = append(running, manager.Identity)
	}
	return running, r.awaitRest()
}

// awaitRest waits until the tool itself says that all runs: supervisord's status fails before that.
func (r *rig) awaitRest() error {
	if r.isFloor() {
		return nil
	}
	return poll(func() bool { return r.call(r.status...) == nil })
}

func (r *rig) nextStart() (pid int, err error) {
	if !r.started.Scan() {
		return 0, fmt.Errorf("a process did not start: %w", r.started.Err())
	}
	return strconv.Atoi(r.started.Text())
}

// stop returns once the command has, and the processes are gone.
func (r *rig) stop(running []probes.Identity) error {
	if r.isFloor() {
		r.bare.stop()
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	err := r.call(r.down...)
	for _, id := range running {
		if err == nil && id.Alive() {
			_, _, err = probes.AwaitExit(ctx, id)
		}
	}
	return err
}

func poll(done func() bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return probes.Poll(ctx, done)
}

// managerFile reads a file under /proc of the parent of a process.
func managerFile(child probes.Identity, name string) string {
	p, _ := probes.Lookup(child.PID)
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.Parent, name))
	return string(text)
}

// mebibytes finds a line such as "Pss:  1024 kB".
func mebibytes(text, label string) float64 {
	_, rest, _ := strings.Cut(text, "\n"+label+":")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes / 1024
}

// managerCPU sums the time of each thread of the parent of a process. The scheduler counts nanoseconds, where stat has ticks.
func managerCPU(child probes.Identity) (total time.Duration) {
	p, _ := probes.Lookup(child.PID)
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.Parent))
	for _, thread := range threads {
		text, _ := os.ReadFile(thread)
		var spent time.Duration
		_, _ = fmt.Sscan(string(text), &spent)
		total += spent
	}
	return total
}
