package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock-run/paddock/probes"
)

var (
	faultRounds = flag.Int("fault.rounds", 25, "rounds of TestFaults")
	faultSeed   = flag.Uint64("fault.seed", 1, "seed of TestFaults")
)

// Each shape runs exactly one `sleep`, whose argument says which process and edit it is.
var faultShapes = []string{
	"command: [sleep, '%d']",
	"command: sleep %d; exit 1",
	"command: fixture serve & sleep %d; exit 1, port: auto",
	"command: setsid sleep %d & wait, needs: [p0]",
	"command: echo up; exec sleep %d, ready: {log: up}, needs: [p2]",
	"command: fixture serve & exec sleep %d, port: auto, ready: {http: /}",
	// A daemon with a port, and one with none. Neither keeps its environment, parent or output.
	"command: (" + hidden + " PORT=$PORT setsid fixture serve >/dev/null 2>&1 &); sleep %d; exit 1, port: auto",
	"command: (" + hidden + " setsid sleep %d <&- >&- 2>&- &), daemon: true",
	"command: exec " + hidden + " sleep %d >/dev/null 2>&1, stop: {command: '" + hidden + " sleep 0.04 & wait'}",
}

// hidden clears the environment of all but what the test finds its processes by.
const hidden = "env -i PATH=$PATH PADDOCK_DATA_DIR=$PADDOCK_DATA_DIR"

type faults struct {
	*world
	random *rand.Rand
	// edits holds each process's version, and 0 for one that is not in the file.
	edits []int
	count map[string]int
}

func (f *faults) argument(i int) int { return (i+1)*1_000_000 + f.edits[i] }

func (f *faults) save() {
	text := "processes:\n"
	for i, shape := range faultShapes {
		if isMacOrLike() {
			// With no tags, such a daemon is known only by its output.
			shape = strings.NewReplacer(" >/dev/null 2>&1", "", " >&- 2>&-", "").Replace(shape)
		}
		if f.edits[i] > 0 {
			text += fmt.Sprintf("  p%d: {%s, restart: always, max_restarts: 1000}\n", i, fmt.Sprintf(shape, f.argument(i)))
		}
	}
	f.write("paddock.yaml", text)
}

func (f *faults) killSupervisors() {
	found := f.processes("paddock serve")
	f.count["supervisor kills"] += len(found)
	kill(found...)
}

// awaitSpawnOrStopCommand returns at the first trace of either, or once the command has ended.
func (f *faults) awaitSpawnOrStopCommand(command *background) {
	traces := func(suffix string) []string {
		found, _ := filepath.Glob(filepath.Join(f.data, "projects", "*", "units", "*"+suffix))
		return found
	}
	before := traces(".err")
	for command.running() {
		if len(traces(".stop")) > 0 {
			f.count["kills during a stop command"]++
			return
		}
		if slices.ContainsFunc(traces(".err"), func(fifo string) bool { return !slices.Contains(before, fifo) }) {
			f.count["kills during a spawn"]++
			return
		}
	}
}

// during kills the supervisor at a random instant of a command, which must still succeed.
func (f *faults) during(args ...string) {
	command := f.start("paddock", args...)
	if f.random.IntN(2) > 0 {
		time.Sleep(time.Duration(f.random.IntN(80_000)) * time.Microsecond)
		f.killSupervisors()
	} else if f.random.IntN(3) > 0 {
		f.awaitSpawnOrStopCommand(command)
		f.killSupervisors()
	}
	if running := f.processes("sleep 0."); len(running) > 1 {
		f.t.Fatalf("%d stop commands run at once", len(running))
	}
	if code := command.wait(); code != 0 {
		f.t.Fatalf("paddock %v: exit code %d\n%s", args, code, command.text())
	}
}

func (f *faults) strike(round int) {
	i := f.random.IntN(len(faultShapes))
	switch f.random.IntN(7) {
	case 0:
		f.edits[i] = round
		f.save()
		f.count["edits"]++
	case 1:
		// Odd ones are needed by nothing, so they can leave the file.
		f.edits[min(i|1, len(faultShapes)-2)] = 0
		f.save()
		f.count["edits"]++
	case 2:
		if all := append(f.processes("sleep "+fmt.Sprint(i+1)), f.processes("/bin/sh")...); len(all) > 0 {
			kill(all[f.random.IntN(len(all))])
			f.count["child kills"]++
		}
	case 3:
		f.killSupervisors()
	case 4:
		f.during("stop", fmt.Sprint("p", i&^1))
		f.count["stops"]++
	case 5:
		f.during("restart", fmt.Sprint("p", i&^1))
		f.count["restarts"]++
	default:
		f.during("up", "-d")
	}
}

// census describes what runs, or returns "" if that is exactly what is wanted.
func (f *faults) census() string {
	var wrong []string
	servers := 0
	for i, shape := range faultShapes {
		all, current := f.processes(fmt.Sprint("sleep ", i+1)), f.processes(fmt.Sprint("sleep ", f.argument(i)))
		want := min(f.edits[i], 1)
		if len(all) != want || len(current) != want {
			wrong = append(wrong, fmt.Sprintf("p%d runs %d times, %d as it is defined; want %d", i, len(all), len(current), want))
		}
		servers += want * strings.Count(shape, "fixture serve")
	}
	if got := len(f.processes("fixture serve")); got != servers {
		wrong = append(wrong, fmt.Sprintf("%d servers, want %d", got, servers))
	}
	if left := f.processes("sleep 0."); len(left) > 0 {
		wrong = append(wrong, "a stop command still runs")
	}
	return strings.Join(wrong, "; ")
}

func TestFaults(t *testing.T) {
	f := &faults{world: newWorld(t, ""), random: rand.New(rand.NewPCG(*faultSeed, 0)), edits: slices.Repeat([]int{1}, len(faultShapes)), count: map[string]int{}}
	bystander := f.startSessionLeader("sleep", "099999")
	f.save()
	for round := 2; round < 2+*faultRounds; round++ {
		for range 1 + f.random.IntN(3) {
			f.strike(round)
		}
		f.during("up", "-d")
		// A shell may not have forked its sleep yet, and a killed child may not be replaced yet.
		deadline, wrong := time.Now().Add(10*time.Second), ""
		_ = probes.Poll(t.Context(), func() bool {
			wrong = f.census() + f.run("diff").stdout
			return wrong == "" || time.Now().After(deadline)
		})
		if wrong != "" || !bystander.Alive() {
			t.Fatalf("round %d: %s (bystander alive: %v)\n%s", round-1, wrong, bystander.Alive(), f.run("status").all())
		}
	}
	t.Logf("%d rounds, seed %d: %v", *faultRounds, *faultSeed, f.count)
}
