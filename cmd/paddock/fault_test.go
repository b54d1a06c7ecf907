//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/paddock-run/paddock/internal/testbed"
)

var (
	faultRounds = flag.Int("fault.rounds", 0, "rounds of TestFaults, shared among its worlds; 0 runs a few in each")
	faultSeed   = flag.Uint64("fault.seed", 1, "seed of TestFaults")
)

// A faultWorld is one sort of project to be struck.
type faultWorld struct {
	name string
	// share is its rounds in each thousand, and few its rounds in a plain run.
	share, few int
	// begin writes the project, and returns what plays one round.
	begin func(f *faults) (round func())
}

// The slow ones come first, so that a long run does not end by waiting for one.
var faultWorlds = []faultWorld{
	{"containers", 10, 1, beginContainers},
	{"sleep", 40, 2, beginSleep},
	{"cluster-copies", 10, 1, beginClusterCopies},
	{"mariadb", 5, 0, beginMariaDB},
	{"clusters", 45, 3, beginClusters},
	{"copies", 40, 3, beginCopies},
	{"presets", 100, 4, beginPresets},
	{"terminals", 200, 6, beginTerminals},
	{"daemons", 200, 6, beginDaemons},
	{"processes", 350, 12, beginProcesses},
}

// roundsPerShard keeps a failure quick to replay, by its shard's name and the same flags.
const roundsPerShard = 100

func (world faultWorld) rounds() int {
	if *faultRounds == 0 {
		return world.few
	}
	return (*faultRounds*world.share + 999) / 1000
}

// TestFaults kills things at random instants, and after each round has the oracle check the four promises.
func TestFaults(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	total := map[string]int{}
	t.Cleanup(func() {
		var table strings.Builder
		for _, name := range slices.Sorted(maps.Keys(total)) {
			fmt.Fprintf(&table, "\n%8d  %s", total[name], name)
		}
		t.Logf("seed %d:%s", *faultSeed, &table)
	})
	for _, world := range faultWorlds {
		for shard := 0; shard*roundsPerShard < world.rounds(); shard++ {
			t.Run(fmt.Sprint(world.name, "-", shard+1), func(t *testing.T) {
				t.Parallel()
				count := map[string]int{}
				defer func() {
					mu.Lock()
					defer mu.Unlock()
					for name, n := range count {
						total[name] += n
					}
				}()
				if world.name != "containers" || playInOwnNetwork(t, count) {
					play(t, world, min(roundsPerShard, world.rounds()-shard*roundsPerShard), count)
				}
			})
		}
	}
}

func play(t *testing.T, world faultWorld, rounds int, count map[string]int) {
	f := newFaults(t, count)
	round := world.begin(f)
	f.addBystanders()
	f.converge()
	for f.round = 1; f.round <= rounds; f.round++ {
		f.trail = nil
		round()
		count["rounds"]++
		count["rounds in "+world.name]++
	}
	f.endAll()
}

// playInOwnNetwork has another process play this shard, and takes its counts. It returns true in that process.
func playInOwnNetwork(t *testing.T, count map[string]int) (isInside bool) {
	const label = "counts: "
	isInside, output := testbed.InOwnNetwork(t, "-test.run", "^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$",
		"-fault.rounds", fmt.Sprint(*faultRounds), "-fault.seed", fmt.Sprint(*faultSeed))
	if isInside {
		t.Cleanup(func() {
			fmt.Print(label)
			must(t, json.NewEncoder(os.Stdout).Encode(count))
		})
		return true
	}
	_, counts, _ := strings.Cut(output, label)
	must(t, json.NewDecoder(strings.NewReader(counts)).Decode(&count))
	return false
}
