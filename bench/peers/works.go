package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/internal/base/tail"
	"github.com/paddock-run/paddock/runtime/unit"
)

// A work is done afresh, in a folder of its own, for each tool and run.
type work struct {
	name     string
	mostRuns int
	// tools is nil for all.
	tools func(tool) bool
	do    func(*rig) error
}

var works = []work{
	{"stack", 99, nil, stack},
	// The others cannot wait for a server, or not without a probe in the file.
	{"chain", 99, func(t tool) bool { return t.name == floor.name || t.isPaddock() }, chain},
	{"logs", 99, nil, logs},
	{"idle", 1, func(t tool) bool { return t.name != floor.name }, idle},
	{"scale", 5, func(t tool) bool { return t.name == paddock.name }, scale},
}

func sleepers(n int) (processes []process) {
	for i := range n {
		processes = append(processes, process{name: "p" + strconv.Itoa(i), command: announcing})
	}
	return processes
}

func stack(r *rig) error {
	running, err := r.launch(fmt.Sprintf("Cold up until %d have started", r.processes), sleepers(r.processes))
	if err != nil {
		return err
	}
	for range 3 {
		if !r.isFloor() {
			err = cmp.Or(err, r.measure("Status", func() error { return r.call(r.status...) }))
		}
		if r.isPaddock() {
			err = cmp.Or(err, r.measure("Up with nothing to do", func() error { return r.call(r.up...) }))
		}
	}
	for _, victim := range running[:3] {
		err = cmp.Or(err, r.measure("Crash until restarted", func() error {
			if err := unit.Signal(victim, syscall.SIGKILL); err != nil {
				return err
			} else if r.isFloor() {
				r.bare.reap(victim.PID)
				if err := r.bare.start(r, sleepers(1)); err != nil {
					return err
				}
			}
			_, err := r.nextStart()
			return err
		}), r.awaitRest())
	}
	return cmp.Or(err, r.measure(fmt.Sprintf("Down of %d", r.processes), func() error { return r.stop(running) }))
}

func chain(r *rig) error {
	var servers []process
	for i, after := 0, ""; i < 10; i++ {
		servers = append(servers, process{name: "s" + strconv.Itoa(i), command: "exec server", serves: true, after: after})
		after = servers[i].name
	}
	return cmp.Or(r.declare(servers), r.measure("A chain of 10 servers, cold", func() error {
		if r.isFloor() {
			return r.bare.start(r, servers)
		}
		return r.call(r.up...)
	}), r.stop(nil))
}

const floodCommand, lineBytes = "flood", 100

// flood writes as many lines as its argument says, in blocks of 64 KiB, once the FIFO "go" is opened.
func flood(args []string) {
	lines, _ := strconv.Atoi(args[0])
	const blockBytes = 64 << 10
	pattern := bytes.Repeat(append(bytes.Repeat([]byte{'x'}, lineBytes-1), '\n'), blockBytes/lineBytes+2)
	if _, err := os.ReadFile("go"); err != nil {
		log.Fatal(err)
	}
	for written, total := 0, lines*lineBytes; written < total; written += blockBytes {
		if _, err := os.Stdout.Write(pattern[written%lineBytes:][:min(blockBytes, total-written)]); err != nil {
			log.Fatal(err)
		}
	}
	time.Sleep(time.Hour)
}

func logs(r *rig) error {
	err := writeLogs(r, fmt.Sprintf("%d log lines of 100 bytes", r.logLines), "")
	if err == nil && r.isFloor() {
		err = writeLogs(r, "  the same through a pipe and cat", " | cat")
	}
	return err
}

func writeLogs(r *rig, row, through string) error {
	self, _ := os.Executable()
	running, err := r.launch("", []process{{name: "flood", command: fmt.Sprintf("echo $$ >started; exec %s %s %d%s", self, floodCommand, r.logLines, through)}})
	if err != nil {
		return err
	}
	// A virtual machine hands free memory back within seconds, and pays to touch it again. So that
	// no tool pays more for its slower start, each writes into pages that were freed a moment ago.
	if err := cmp.Or(r.call("dd", "if=/dev/zero", "of=warm", "bs=65536", fmt.Sprint("count=", r.logLines/500)), os.Remove(r.path("warm"))); err != nil {
		return err
	}
	path := ""
	err = r.measure(row, func() error {
		return cmp.Or(os.WriteFile(r.path("go"), nil, 0o600), poll(func() bool {
			if found, _ := filepath.Glob(r.path(fmt.Sprintf(r.log, "flood"))); len(found) > 0 {
				path = found[0]
			}
			return tail.Size(path) >= int64(r.logLines*lineBytes)
		}))
	})
	if !r.isFloor() {
		r.results.add("  the manager's peak memory, MiB", r.name, mebibytes(managerFile(running[0], "status"), "VmHWM"))
	}
	err = cmp.Or(err, r.stop(running))
	var kept lineCounter
	tail.Copy(&kept, path, 0)
	r.results.add("  lines lost", r.name, float64(r.logLines-int(kept)))
	return err
}

type lineCounter int

func (c *lineCounter) Write(data []byte) (int, error) {
	*c += lineCounter(bytes.Count(data, []byte{'\n'}))
	return len(data), nil
}

func idle(r *rig) error {
	running, err := r.launch("", sleepers(r.processes))
	if err != nil {
		return err
	}
	// Each gets the same few seconds to come to rest.
	time.Sleep(r.idle / 4)
	before := managerCPU(running[0])
	time.Sleep(r.idle)
	r.results.add(fmt.Sprintf("Idle: CPU in %s, ms", r.idle), r.name, float64(managerCPU(running[0])-before)/float64(time.Millisecond))
	r.results.add("Idle: PSS, MiB", r.name, mebibytes(managerFile(running[0], "smaps_rollup"), "Pss"))
	r.results.add("  of which not backed by a file", r.name, mebibytes(managerFile(running[0], "smaps_rollup"), "Pss_Anon"))
	return r.stop(running)
}

func scale(r *rig) error {
	results, steps := r.results, []string{"up", "status", "diff", "down"}
	r.results = &table{}
	for _, n := range []int{r.processes, r.manyProcesses} {
		running, err := r.launch("up", sleepers(n))
		if err = cmp.Or(err,
			r.measure("status", func() error { return r.call(r.status...) }),
			r.measure("diff", func() error { return r.call("paddock", "diff", "--exit-code") }),
			r.measure("down", func() error { return r.stop(running) }),
		); err != nil {
			return err
		}
	}
	for _, step := range steps {
		times := r.results.samples[cell{step + ", ms", r.name}]
		results.add(fmt.Sprintf("%d processes: %s, ms", r.manyProcesses, step), r.name, times[1])
		results.add(fmt.Sprintf("  %s, against %d", step, r.processes), r.name, times[1]/times[0])
	}
	return nil
}
