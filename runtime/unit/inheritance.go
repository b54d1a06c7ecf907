package unit

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// inheritedLimits are those that Linux and macOS share.
var inheritedLimits = [...]struct {
	name     string
	resource int
}{
	{"as", unix.RLIMIT_AS}, {"core", unix.RLIMIT_CORE}, {"cpu", unix.RLIMIT_CPU},
	{"data", unix.RLIMIT_DATA}, {"fsize", unix.RLIMIT_FSIZE}, {"memlock", unix.RLIMIT_MEMLOCK},
	{"nofile", unix.RLIMIT_NOFILE}, {"nproc", unix.RLIMIT_NPROC}, {"stack", unix.RLIMIT_STACK},
}

// An inheritance is what a process passes to its children besides its environment.
// Its text reads "umask=022 nice=0 nofile=1024:4096", and leaves out what is unlimited.
type inheritance struct {
	umask, niceness int
	limits          [len(inheritedLimits)]unix.Rlimit
}

// Inheritance returns, as text for Command.Inherit, the umask, niceness and limits
// that the calling process gives its children. It reads them once.
func Inheritance() string { return ownInheritanceText() }

var ownInheritanceText = sync.OnceValue(func() string {
	passed := ownInheritance()
	for i, limit := range inheritedLimits {
		if limit.resource == unix.RLIMIT_NOFILE {
			passed.limits[i] = originalFileLimit(passed.limits[i])
		}
	}
	return passed.String()
})

// ownInheritance has the limit of files that Go has raised for itself.
var ownInheritance = sync.OnceValue(func() inheritance {
	own := inheritance{umask: ownUmask, niceness: ownNiceness()}
	for i, limit := range inheritedLimits {
		_ = unix.Getrlimit(limit.resource, &own.limits[i])
	}
	return own
})

// A umask is read only by setting it, so that is done before anything can make a file or a child.
var ownUmask = func() int {
	umask := syscall.Umask(0o077)
	syscall.Umask(umask)
	return umask
}()

// originalFileLimit returns the limit from before Go raised it for itself, which
// it does to just short of the hard one. Go gives that value only to a child.
func originalFileLimit(limit unix.Rlimit) unix.Rlimit {
	if limit.Cur == limit.Max {
		return limit
	}
	ask := exec.Command("/bin/sh", "-c", "ulimit -Sn")
	ask.Env = []string{}
	answer, _ := ask.Output()
	if original, err := strconv.ParseUint(strings.TrimSpace(string(answer)), 10, 64); err == nil {
		limit.Cur = original
	}
	return limit
}

func (in inheritance) String() string {
	text := fmt.Sprintf("umask=%03o nice=%d", in.umask, in.niceness)
	for i, limit := range in.limits {
		if limit.Cur != unix.RLIM_INFINITY {
			text += fmt.Sprintf(" %s=%d:%d", inheritedLimits[i].name, limit.Cur, limit.Max)
		}
	}
	return text
}

func parseInheritance(text string) (in inheritance, ok bool) {
	if _, err := fmt.Sscanf(text, "umask=%o nice=%d", &in.umask, &in.niceness); err != nil {
		return in, false
	}
	for i, limit := range inheritedLimits {
		in.limits[i] = unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}
		if _, rest, found := strings.Cut(text, " "+limit.name+"="); found {
			if _, err := fmt.Sscanf(rest, "%d:%d", &in.limits[i].Cur, &in.limits[i].Max); err != nil {
				return in, false
			}
		}
	}
	return in, true
}

// Freedom returns, as text for FreerThan, the niceness and limits of the calling process. Unlike Inheritance, it runs no shell.
func Freedom() string { return ownInheritance().String() }

// FreerThan compares the calling process with another's Freedom. It is true if
// the other is nicer or has a lower hard limit, which it cannot undo, and the reverse holds nowhere.
func FreerThan(other string) bool {
	theirs, ok := parseInheritance(other)
	return ok && ownInheritance().exceeds(theirs) && !theirs.exceeds(ownInheritance())
}

func (in inheritance) exceeds(other inheritance) bool {
	for i, limit := range in.limits {
		if limit.Max > other.limits[i].Max {
			return true
		}
	}
	return in.niceness < other.niceness
}

// assume gives the inheritance to the calling thread, as far as the OS allows.
func (in inheritance) assume() {
	syscall.Umask(in.umask)
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, in.niceness)
	for i, wanted := range in.limits {
		resource := inheritedLimits[i].resource
		var now unix.Rlimit
		if unix.Setrlimit(resource, &wanted) != nil && unix.Getrlimit(resource, &now) == nil {
			_ = unix.Setrlimit(resource, &unix.Rlimit{Cur: min(wanted.Cur, now.Max), Max: min(wanted.Max, now.Max)})
		}
	}
}
