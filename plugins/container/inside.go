//go:build unix

package container

import (
	"bytes"
	"fmt"
	"os"
	"strconv"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/plugins/container/internal/engine"
	"github.com/paddock-run/paddock/probes"
)

// running returns the record of a container that the engine says is running.
func (r *runner) running(id string) (record, bool) {
	if in := r.get(id); in != nil {
		rec := in.record.Get()
		return rec, rec.Seen.State == engine.Running || rec.PausedForCopy
	}
	return record{}, false
}

// Entrance implements kind.Enterable.
func (r *runner) Entrance(id string) api.Entrance {
	rec, isRunning := r.running(id)
	if !isRunning {
		return api.Entrance{Problem: fmt.Sprintf("%s is not running; start it with `paddock start %[1]s`", id)}
	}
	return api.Entrance{
		Args: rec.Engine.Exec(rec.Seen.ID, []string{"-i"}).Args, TerminalArgs: rec.Engine.Exec(rec.Seen.ID, []string{"-it"}).Args, Env: rec.Engine.Env,
	}
}

// Vouch implements kind.Vouching. An engine starts no container whose ports it cannot have.
func (r *runner) Vouch(id string, port int, listeners []probes.Listener) error {
	if _, isRunning := r.running(id); !isRunning {
		return fmt.Errorf("port %d is held by %s, and its container is not running", port, probes.DescribeHolder(listeners))
	}
	return nil
}

// Members implements kind.Runner. It finds none if the engine is in a virtual machine.
func (r *runner) Members(id string, table *probes.Table) []probes.Process {
	rec, isRunning := r.running(id)
	if !isRunning || rec.Seen.ID == "" {
		return nil
	}
	// Both engines name a container's control group by its id.
	isIn := func(p probes.Process, names ...string) bool {
		groups, _ := os.ReadFile("/proc/" + strconv.Itoa(p.PID) + "/cgroup")
		for _, name := range names {
			if bytes.Contains(groups, []byte(name)) {
				return true
			}
		}
		return false
	}
	contained := table.Subset("contained", func() func(probes.Process) bool {
		return func(p probes.Process) bool { return isIn(p, "docker", "libpod") }
	})
	var members []probes.Process
	for _, p := range contained.All() {
		if isIn(p, rec.Seen.ID) {
			members = append(members, p)
		}
	}
	return members
}
