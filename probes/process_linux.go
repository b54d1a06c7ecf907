package probes

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// BootID changes each time the machine starts.
func BootID() string { return bootID() }

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
})

// Fields of /proc/PID/stat, numbered as in proc_pid_stat(5).
const (
	statState    = 3
	statParent   = 4
	statGroup    = 5
	statSession  = 6
	statFlags    = 9
	statUserTime = 14
	statSysTime  = 15
	statThreads  = 20
	statStart    = 22
	statResident = 24
	statExitCode = 52
)

// PF_FORKNOEXEC in the kernel's sched.h, which ps(1) shows as the flag 1.
const onlyForkedFlag = 0x40

// USER_HZ is 100 on every architecture that Go supports.
const clockTick = 10 * time.Millisecond

type stat struct {
	name   string
	fields []string
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func readStat(pid int) (stat, error) {
	// Raw calls: os.ReadFile triples the system calls, for every process of a snapshot.
	fd, err := patiently(func() (int, error) { return unix.Open(procPath(pid, "stat"), unix.O_RDONLY|unix.O_CLOEXEC, 0) })
	if err != nil {
		return stat{}, err
	}
	var buffer [2048]byte
	n, err := unix.Read(fd, buffer[:])
	_ = unix.Close(fd)
	if err != nil {
		return stat{}, err
	}
	s, ok := parseStat(string(buffer[:n]))
	if !ok {
		return stat{}, unix.ESRCH
	}
	return s, nil
}

func parseStat(line string) (stat, bool) {
	// The name may itself hold spaces and parentheses.
	open, end := strings.IndexByte(line, '('), strings.LastIndexByte(line, ')')
	if open < 0 || end < open {
		return stat{}, false
	}
	s := stat{name: line[open+1 : end], fields: strings.Fields(line[end+1:])}
	return s, s.has(statResident)
}

func (s stat) has(field int) bool { return field-statState < len(s.fields) }

func (s stat) number(field int) uint64 {
	n, _ := strconv.ParseUint(s.fields[field-statState], 10, 64)
	return n
}

func (s stat) zombie() bool {
	// A process whose first thread has left shows Z while its other threads run on.
	return (s.fields[0] == "Z" || s.fields[0] == "X") && s.number(statThreads) <= 1
}

func lookUp(pid int) (Process, error) {
	s, err := readStat(pid)
	if err != nil {
		return Process{}, err
	}
	return s.process(pid), nil
}

func (s stat) process(pid int) Process {
	return Process{
		Identity: Identity{PID: pid, Start: s.number(statStart), Boot: BootID()},
		Parent:   int(s.number(statParent)),
		Group:    int(s.number(statGroup)),
		Session:  int(s.number(statSession)),
		Name:     strings.Clone(s.name),
		Zombie:   s.zombie(),

		OnlyForked: s.number(statFlags)&onlyForkedFlag != 0,
	}
}

func isSuspended(pid int) bool {
	s, err := readStat(pid)
	return err == nil && s.fields[0] == "T"
}

// listProcesses also returns what each has consumed, since that comes with the rest.
func listProcesses(omit func(pid int) bool) (rows []Process, usage map[int]Usage, err error) {
	// A process that exits between the listing and its reading may have left a
	// child that is not listed, as a daemon does. So the listing is repeated.
	const mostListings = 4
	read, usage := map[int]bool{}, map[int]Usage{}
	for listing, again := 0, true; again && listing < mostListings; listing++ {
		names, err := readNames("/proc")
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read the process table: %w", err)
		}
		var readings []reading
		for _, name := range names {
			if pid, err := strconv.Atoi(name); err == nil && !read[pid] && !omit(pid) {
				read[pid], readings = true, append(readings, reading{pid: pid})
			}
		}
		readAll(readings)
		again = false
		for _, r := range readings {
			if isShortage(r.err) {
				return nil, nil, fmt.Errorf("cannot read the process table: %w", errShortage)
			} else if r.err == nil {
				rows, usage[r.pid] = append(rows, r.process), r.usage
			}
			again = again || r.err != nil || r.process.Zombie
		}
	}
	return rows, usage, nil
}

// A reading is the look at one process of a listing.
type reading struct {
	pid     int
	process Process
	usage   Usage
	err     error
}

// readAll shares the readings among the cores, since the kernel takes its time over each.
func readAll(readings []reading) {
	const leastShare = 64
	var readers sync.WaitGroup
	for share := range slices.Chunk(readings, max(leastShare, len(readings)/runtime.GOMAXPROCS(0)+1)) {
		readers.Go(func() {
			for i := range share {
				r := &share[i]
				var s stat
				if s, r.err = readStat(r.pid); r.err == nil {
					r.process, r.usage = s.process(r.pid), s.usage()
				}
			}
		})
	}
	readers.Wait()
}

func readNames(path string) ([]string, error) {
	dir, err := patiently(func() (*os.File, error) { return os.Open(path) })
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(-1)
}

// UsageOf returns the CPU time and resident memory of a process.
func UsageOf(pid int) Usage {
	s, err := readStat(pid)
	if err != nil {
		return Usage{}
	}
	return s.usage()
}

func (s stat) usage() Usage {
	return Usage{
		CPU:      time.Duration(s.number(statUserTime)+s.number(statSysTime)) * clockTick,
		Resident: s.number(statResident) * uint64(os.Getpagesize()),
	}
}

// CommandLine returns the arguments of a process, or nil if they are hidden.
func CommandLine(pid int) []string {
	raw, _ := os.ReadFile(procPath(pid, "cmdline"))
	if raw = bytes.TrimRight(raw, "\x00"); len(raw) == 0 {
		return nil
	}
	return strings.Split(string(raw), "\x00")
}

// WorkingDir returns the working directory of a process, or "" if it is hidden.
func WorkingDir(pid int) string {
	dir, _ := os.Readlink(procPath(pid, "cwd"))
	return dir
}
