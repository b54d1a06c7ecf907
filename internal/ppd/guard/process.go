//go:build unix

package guard

import (
	"os"
	"slices"

	"github.com/paddock-run/paddock/probes"
)

// IsDaemon reports whether a process is the one that was started for this home.
// Only that one, Paseo's wrapper, names the home on its command line.
func IsDaemon(pid int, home string) bool {
	if pid <= 1 {
		return false
	}
	args := probes.CommandLine(pid)
	i := slices.Index(args, "--home")
	return i >= 0 && i+1 < len(args) && args[i+1] == home || slices.Contains(args, "--home="+home)
}

// Members returns all that may be signalled to stop the daemon that was started
// as pid, its wrapper first. It is nothing if pid has gone to a stranger.
func Members(table *probes.Table, pid int, home string) (members []probes.Process) {
	seen := map[int]bool{os.Getpid(): true}
	var add func(probes.Process)
	add = func(p probes.Process) {
		if !seen[p.PID] {
			seen[p.PID], members = true, append(members, p)
			for _, child := range table.Children(p.PID) {
				add(child)
			}
		}
	}
	wrapper, exists := probes.Lookup(pid)
	alive := exists && !wrapper.Zombie
	if pid <= 1 || alive && !IsDaemon(pid, home) {
		return nil
	} else if alive {
		add(wrapper)
	}
	// The daemon outlives its wrapper, retitled. Its environment then shows whose group this is.
	for _, p := range table.All() {
		if p.Group != pid {
			continue
		}
		if own, _ := probes.Variable(p.PID, HomeVariable); alive || own == home {
			add(p)
		}
	}
	return members
}
