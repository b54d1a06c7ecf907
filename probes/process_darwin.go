package probes

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/probes/internal/macformat"
	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// BootID changes each time the machine starts.
func BootID() string { return bootID() }

var bootID = sync.OnceValue(func() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
})

// SSTOP and SZOMB in <sys/proc.h>.
const (
	suspendedState = 4
	zombieState    = 5
)

// P_EXEC in <sys/proc.h>.
const executedFlag = 0x4000

func isSuspended(pid int) bool {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && k.Proc.P_stat == suspendedState
}

func fromKinfo(k *unix.KinfoProc) Process {
	pid := int(k.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	return Process{
		Identity: Identity{PID: pid, Start: uint64(k.Proc.P_starttime.Nano()), Boot: BootID()},
		Parent:   int(k.Eproc.Ppid),
		Group:    int(k.Eproc.Pgid),
		Session:  session,
		Name:     unix.ByteSliceToString(k.Proc.P_comm[:]),
		Zombie:   k.Proc.P_stat == zombieState,

		OnlyForked: k.Proc.P_flag&executedFlag == 0,
	}
}

func lookUp(pid int) (Process, error) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || int(k.Proc.P_pid) != pid {
		return Process{}, unix.ESRCH
	}
	return fromKinfo(k), nil
}

// forkCount is not known on macOS.
func forkCount() uint64 { return 0 }

// listProcesses returns no usage, which takes calls of its own here.
func listProcesses(omit func(pid int) bool) ([]Process, map[int]Usage, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the process table: %w", err)
	}
	var rows []Process
	for i := range all {
		if pid := int(all[i].Proc.P_pid); pid > 0 && !omit(pid) {
			rows = append(rows, fromKinfo(&all[i]))
		}
	}
	return rows, nil, nil
}

// UsageOf returns the CPU time and resident memory of a process.
func UsageOf(pid int) Usage {
	var usage Usage
	p := process.Process{Pid: int32(pid)}
	if times, err := p.Times(); err == nil {
		usage.CPU = time.Duration((times.User + times.System) * float64(time.Second))
	}
	if memory, err := p.MemoryInfo(); err == nil {
		usage.Resident = memory.RSS
	}
	return usage
}

func startStrings(pid int) (args, env []string) {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	return macformat.StartStrings(raw)
}

// CommandLine returns the arguments of a process, or nil if they are hidden.
func CommandLine(pid int) []string {
	args, _ := startStrings(pid)
	return args
}

// WorkingDir returns the working directory of a process, or "" if it is hidden.
func WorkingDir(pid int) string {
	dir, _ := (&process.Process{Pid: int32(pid)}).Cwd()
	return dir
}

// Variable reads the environment that a process was started with.
func Variable(pid int, name string) (string, bool) {
	_, env := startStrings(pid)
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// awaitChildEvent has nothing quicker to offer than AwaitExit.
func awaitChildEvent(int) (exited bool) { return false }

func awaitExitEvent(ctx context.Context, id Identity) (status int, known bool) {
	queue, err := unix.Kqueue()
	if err != nil {
		return 0, false
	}
	unix.CloseOnExec(queue)
	cancel := unix.Kevent_t{Filter: unix.EVFILT_USER, Flags: unix.EV_ADD}
	cancelled := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(cancelled)
		_, _ = unix.Kevent(queue, []unix.Kevent_t{cancel, {Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER}}, nil, nil)
	})
	defer func() {
		if !stop() {
			<-cancelled
		}
		_ = unix.Close(queue)
	}()
	watch := unix.Kevent_t{
		Ident: uint64(id.PID), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD,
		Fflags: unix.NOTE_EXIT | unix.NOTE_EXITSTATUS,
	}
	// Alive is checked after the watch is set, so it is known to be on this process.
	if _, err := unix.Kevent(queue, []unix.Kevent_t{watch}, nil, nil); err != nil || !id.Alive() {
		return 0, false
	}
	events := make([]unix.Kevent_t, 1)
	for ctx.Err() == nil {
		n, err := unix.Kevent(queue, nil, events, nil)
		if n > 0 && events[0].Filter == unix.EVFILT_PROC {
			return int(events[0].Data), events[0].Fflags&unix.NOTE_EXITSTATUS != 0
		}
		if err != nil && !errors.Is(err, unix.EINTR) {
			break
		}
	}
	return 0, false
}
