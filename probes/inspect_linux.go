//go:build !maclike

package probes

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// readProc returns nothing for a process that is gone or hidden.
func readProc(pid int, name string) []byte {
	text, _ := patiently(func() ([]byte, error) { return os.ReadFile(procPath(pid, name)) })
	return text
}

// Variable reads the environment that a process was started with.
func Variable(pid int, name string) (string, bool) {
	raw := readProc(pid, "environ")
	prefix := []byte(name + "=")
	for entry := range bytes.SplitSeq(raw, []byte{0}) {
		if value, ok := bytes.CutPrefix(entry, prefix); ok {
			return string(value), true
		}
	}
	return "", false
}

func indexOutputs(processes []Process, index map[string][]Process) {
	for _, p := range processes {
		for _, fd := range []string{"fd/1", "fd/2"} {
			if path, err := os.Readlink(procPath(p.PID, fd)); err == nil {
				path = strings.TrimSuffix(path, " (deleted)")
				index[path] = append(index[path], p)
			}
		}
	}
}

// awaitExitEvent parks on a pidfd in Go's poller, which costs no thread.
func awaitExitEvent(ctx context.Context, id Identity) (status int, known bool) {
	fd, err := unix.PidfdOpen(id.PID, 0)
	if err != nil {
		return 0, false
	}
	if IsReserved(fd) {
		// Polling needs no descriptor between its looks.
		_ = unix.Close(fd)
		return 0, false
	}
	_ = unix.SetNonblock(fd, true)
	file := os.NewFile(uintptr(fd), "pidfd")
	defer file.Close()
	// Checked after the open, so the descriptor is known to name this process.
	if now, ok := Lookup(id.PID); !ok || now.Identity != id {
		return 0, false
	}
	raw, err := file.SyscallConn()
	if err != nil {
		return 0, false
	}
	defer context.AfterFunc(ctx, func() { _ = file.SetReadDeadline(time.Now()) })()
	if raw.Read(isReadable) != nil {
		return 0, false
	}
	if s, err := readStat(id.PID); err == nil && s.number(statStart) == id.Start && s.has(statExitCode) {
		// The field reads 0 for whoever may not inspect the process.
		if code := int(s.number(statExitCode)); code != 0 || unix.Kill(id.PID, 0) == nil {
			return code, true
		}
	}
	// Already reaped: from Linux 6.15 the pidfd remembers.
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(fd, &info) == nil && info.Mask&unix.PIDFD_INFO_EXIT != 0 {
		return int(info.Exit_code), true
	}
	return 0, false
}

func isReadable(fd uintptr) bool {
	for {
		if n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0); err != unix.EINTR {
			return n != 0
		}
	}
}

// quickChildren lists the children of the first thread, where the kernel was built to.
func quickChildren(pid int) (children []int) {
	list, _ := os.ReadFile(procPath(pid, "task/"+strconv.Itoa(pid)+"/children"))
	for field := range strings.FieldsSeq(string(list)) {
		if child, err := strconv.Atoi(field); err == nil {
			children = append(children, child)
		}
	}
	return children
}

// ErrorFile returns the path of a process's stderr, or "" if it is hidden.
func ErrorFile(pid int) string {
	path, _ := os.Readlink(procPath(pid, "fd/2"))
	return path
}
