// Package oracle judges paddock's promises against the machine. It imports the standard library
// alone, so that a mistake in how paddock looks at the machine cannot hide itself.
//
// It knows a resource by the folder that its processes work in, which paddock never goes by.
package oracle

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Process is one that was running when it was seen.
type Process struct {
	PID, Parent int
	// Born tells it from a later process with the same pid.
	Born string
	// Command is its command line, without the folder of its program.
	Command string
	Dir     string
}

// A source is one way to look at the machine.
type source interface {
	// processes returns those that concern root.
	processes(root string) ([]Process, error)
	alive(p Process) bool
	// files returns the names of what a process has open.
	files(pid int) []string
	// listening returns the ports on which any of these listens.
	listening(pids []int) ([]int, error)
}

var machine = func() source {
	if runtime.GOOS == "linux" {
		return procFS{}
	}
	return tools{}
}()

func (p Process) String() string { return fmt.Sprintf("%q (pid %d)", p.Command, p.PID) }

// Is reports whether both are one process, even if it has become another program since.
func (p Process) Is(other Process) bool { return p.PID == other.PID && p.Born == other.Born }

// concerns reports whether it works under root, or works in / and logs there or names it, as the supervisor and the keeper do.
func (p Process) concerns(root, stderr string) bool {
	return liesIn(p.Dir, root) || p.Dir == "/" && (liesIn(stderr, root) || strings.Contains(p.Command, root+"/"))
}

// Alive looks again. A zombie is gone.
func (p Process) Alive() bool { return p.PID != 0 && machine.alive(p) }

// Terminals counts the terminals whose master it holds.
func (p Process) Terminals() (n int) {
	for _, name := range machine.files(p.PID) {
		if filepath.Base(name) == "ptmx" {
			n++
		}
	}
	return n
}

// A Sight is the processes that one look found.
type Sight []Process

// Look returns the processes that have to do with a folder.
func Look(root string) (Sight, error) { return machine.processes(root) }

// Where keeps those that match.
func (s Sight) Where(match func(Process) bool) Sight {
	return slices.DeleteFunc(slices.Clone(s), func(p Process) bool { return !match(p) })
}

// In keeps those that work in a folder or below it.
func (s Sight) In(folder string) Sight {
	return s.Where(func(p Process) bool { return liesIn(p.Dir, folder) })
}

// Without leaves some out.
func (s Sight) Without(others []Process) Sight {
	return s.Where(func(p Process) bool { return !slices.ContainsFunc(others, p.Is) })
}

// Running keeps those whose command line starts so. A fork of one looks the same for a moment, and is left out.
func (s Sight) Running(prefix string) Sight {
	alike := s.Where(func(p Process) bool { return strings.HasPrefix(p.Command, prefix) })
	return alike.Where(func(p Process) bool {
		return !slices.ContainsFunc(alike, func(parent Process) bool { return parent.PID == p.Parent })
	})
}

func liesIn(path, folder string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

func commandOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return strings.TrimSpace(filepath.Base(words[0]) + " " + strings.Join(words[1:], " "))
}
