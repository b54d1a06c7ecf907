//go:build unix

package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/paddock-run/paddock/internal/testbed/oracle"
)

// Each shape runs exactly one `sleep`, whose argument says which edit it is. Those at odd places are needed by nothing.
var (
	processShapes = []string{
		"command: [sleep, '%d']",
		"command: sleep %d; exit 1",
		"command: fixture serve & sleep %d; exit 1, port: auto",
		"command: setsid sleep %d & wait, needs: [p0]",
		"command: echo up; exec sleep %d, ready: {log: up}, needs: [p2]",
		"command: fixture serve & exec sleep %d, port: auto, ready: {http: /}",
	}
	// None of these keeps its environment or its output.
	daemonShapes = []string{
		"command: (" + hidden + " setsid sleep %d <&- >&- 2>&- &), daemon: true",
		"command: (" + hidden + " PORT=$PORT setsid fixture serve >/dev/null 2>&1 &); sleep %d; exit 1, port: auto",
		"command: exec " + hidden + " sleep %d >/dev/null 2>&1, stop: {command: '" + hidden + " " + briefStop + " & wait'}",
		"command: (" + hidden + " sleep %d <&- >&- 2>&- &), daemon: true, stop: {target: tree}, needs: [p0]",
	}
	terminalShapes = []string{
		`tty: true, command: 'cat </dev/tty >>typed & exec sleep %d'`,
		"tty: true, command: echo up; sleep %d; exit 1, ready: {log: up}",
		// This one outlives its terminal.
		`tty: true, command: "trap '' HUP; exec sleep %d"`,
		"command: [sleep, '%d']",
	}
)

const (
	// hidden clears the environment of all but what the test's clean-up finds its processes by.
	hidden    = "env -i PATH=$PATH PADDOCK_DATA_DIR=$PADDOCK_DATA_DIR"
	briefStop = "sleep 0.04"
	firstEdit = 1_000_001
)

// beginShapes returns a strike that edits one of the shapes, or takes it out of the file.
func beginShapes(f *faults, shapes []string) (edit strike) {
	s, edits := f.settleIn(), make([]int, len(shapes))
	for i, shape := range shapes {
		id := fmt.Sprint("p", i)
		s.residents = append(s.residents, &resident{
			id: id, folder: f.in("project/" + id).dir, program: "sleep 1",
			servers: strings.Count(shape, "fixture serve"), hasNeeds: strings.Contains(shape, "needs"),
		})
	}
	save := func() {
		text := "processes:\n"
		for i, r := range s.residents {
			shape := shapes[i]
			if isMacOrLike() {
				// With no tags, such a daemon is known only by its output, and nothing finds
				// a process whose terminal was lost before its pid was recorded.
				shape = strings.NewReplacer(" >/dev/null 2>&1", "", " >&- 2>&-", "", "trap '' HUP; ", "").Replace(shape)
			}
			r.current = fmt.Sprint("sleep ", firstEdit+edits[i])
			if !r.isRemoved {
				text += fmt.Sprintf("  %s: {%s, dir: %[1]s, restart: always, max_restarts: 1000}\n", r.id, fmt.Sprintf(shape, firstEdit+edits[i]))
			}
		}
		f.write("paddock.yaml", text)
	}
	save()
	return func(*stack) {
		i := f.random.IntN(len(shapes))
		edits[i]++
		r := s.residents[i]
		r.isTouched, r.isRemoved = true, i%2 == 1 && f.random.IntN(3) == 0
		f.note("edits", r.id, r.isRemoved)
		save()
	}
}

func beginProcesses(f *faults) func() {
	edit := beginShapes(f, processShapes)
	return f.mixedRound(edit, edit, edit, f.squat)
}

func beginDaemons(f *faults) func() {
	edit := beginShapes(f, daemonShapes)
	return f.mixedRound(edit, edit, edit, f.squat)
}

// terminalFaults knows when terminals may be lost: only if the keeper and the supervisor both die.
type terminalFaults struct {
	*faults
	hasKilledKeeper bool
}

func beginTerminals(f *faults) func() {
	edit, t := beginShapes(f, terminalShapes), &terminalFaults{faults: f}
	f.checks = append(f.checks, t.checkKeeper)
	f.afterKill = t.allowLoss
	round := f.mixedRound(edit, edit, t.killKeeper, t.killKeeper, t.killKeeperDuringRestart)
	return func() {
		t.hasKilledKeeper = false
		round()
		if f.round%5 == 1 {
			t.typeAndKill()
		}
	}
}

func (t *terminalFaults) onTerminals() []*resident { return t.stacks[0].residents[:3] }

func (t *terminalFaults) allowLoss() {
	if t.hasKilledKeeper && t.hasKilledSupervisor {
		touch(t.onTerminals()...)
		t.hasKilledChild = true
	}
}

func (t *terminalFaults) killKeeper(*stack) {
	t.hasKilledKeeper = true
	t.kill("kills of the keeper", t.look().Running(keeperCommand)...)
}

func (t *terminalFaults) killKeeperDuringRestart(s *stack) {
	c := t.launch(s, s.restartOf(s.residents[0])...)
	t.awaitInstant(c)
	t.killKeeper(s)
	t.finish(c, 0)
}

// checkKeeper holds if one keeper has the terminal of each process, and no other.
func (t *terminalFaults) checkKeeper(sight oracle.Sight) error {
	keeper, err := sight.Once("/", keeperCommand)
	want := len((&stack{residents: t.onTerminals()}).inFile())
	if held := keeper.Terminals(); err == nil && held != want {
		return fmt.Errorf("the keeper holds %d terminals, want %d", held, want)
	}
	return err
}

// typeAndKill sees that a terminal still works, and then kills the client that is attached to it.
func (t *terminalFaults) typeAndKill() {
	attach, keyboard := t.onTerminal("attach", "p0")
	word := fmt.Sprintf("round %d.", t.round)
	t.eventually("what is typed arrives", func() bool {
		_, _ = io.WriteString(keyboard, word+"\r")
		return strings.Contains(t.read("p0/typed"), word)
	})
	t.holds(attach.cmd.Process.Kill())
	t.note("kills of an attached client")
	attach.wait()
}
