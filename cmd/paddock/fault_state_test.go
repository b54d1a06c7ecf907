//go:build unix

package main

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/testbed/oracle"
)

// faults is one shard of TestFaults: a data directory, and what is expected to run from it.
type faults struct {
	*world
	random *rand.Rand
	count  map[string]int
	round  int
	// trail is what this round has done, for the report of a failure.
	trail []string
	// takes is how long each command has lately taken, so that a kill can fall anywhere in it.
	takes map[string]time.Duration

	// The first stack is the main checkout's.
	stacks []*stack
	// checks are a world's own, and must hold once a round has settled.
	checks []func(oracle.Sight) error
	// afterKill, if set, notes what else a world may lose by a kill.
	afterKill func()

	bystander *bystander
	// strangers and the bystander's processes must outlive everything.
	strangers []oracle.Process
	// hasKilledChild is true while the supervisor may not yet know of a death.
	hasKilledChild bool
	// hasKilledSupervisor is true from such a kill until the round has settled.
	hasKilledSupervisor bool
}

// A stack is one checkout's project.
type stack struct {
	*world
	residents []*resident
	// mayBeStopped is true from a `stop` or `down` until the next `up`.
	mayBeStopped bool
}

// A resident is a resource, as the oracle knows it.
type resident struct {
	id string
	// folder is where its processes work, and no others. A resource with data has it set at its first `up`.
	folder string
	// keeps is the folder of the data directory that has its data, if it works there.
	keeps string
	// program starts the command line of exactly one of its processes, and so does current, which an edit changes.
	program, current string
	// servers is how many `fixture serve` it has besides.
	servers int
	// isForwarded is true if an engine listens for it.
	isForwarded bool
	hasNeeds    bool
	// isRemoved is true while it is not in the file.
	isRemoved bool
	// ledger, if set, is written to during each round.
	ledger *oracle.Ledger

	// last ran its program when the last round ended, and must still unless it isTouched.
	last      oracle.Process
	isTouched bool
	// doomed must be gone once the round has settled.
	doomed []oracle.Process
	port   int
}

func newFaults(t *testing.T, count map[string]int) *faults {
	shard := fnv.New64()
	_, _ = shard.Write([]byte(t.Name()))
	return &faults{
		world: newWorldIn(t, rootForClusters(t)).in("project"), random: rand.New(rand.NewPCG(*faultSeed, shard.Sum64())),
		count: count, takes: map[string]time.Duration{},
	}
}

// settleIn makes the main checkout. The world's variables are final by now.
func (f *faults) settleIn(residents ...*resident) *stack {
	f.t.Cleanup(f.tearDown)
	f.t.Cleanup(f.reportFailure)
	f.stacks = []*stack{{world: f.world, residents: residents}}
	return f.stacks[0]
}

func (f *faults) reportFailure() {
	if !f.t.Failed() {
		return
	}
	log, _ := os.ReadFile(filepath.Join(f.data, "run", "supervisor.log"))
	f.t.Logf("round %d with -fault.seed %d -fault.rounds %d:\n%s\n%s\nThe supervisor's log ends:\n%s", f.round, *faultSeed, *faultRounds,
		strings.Join(f.trail, "\n"), f.try("status", "--all").all(), log[max(0, len(log)-2000):])
}

// note counts a fault, and adds it to the trail.
func (f *faults) note(sort string, details ...any) {
	f.count[sort]++
	f.trail = append(f.trail, fmt.Sprint(time.Now().Format("15:04:05.000 "), sort, " ", details))
}

func (f *faults) holds(err error) {
	f.t.Helper()
	must(f.t, err)
}

func pick[T any](f *faults, choices []T) T { return choices[f.random.IntN(len(choices))] }

// inFile returns the residents that the file has now.
func (s *stack) inFile() (found []*resident) {
	for _, r := range s.residents {
		if !r.isRemoved {
			found = append(found, r)
		}
	}
	return found
}

// touch allows these to be restarted in this round.
func touch(residents ...*resident) {
	for _, r := range residents {
		r.isTouched = true
	}
}
