//go:build !maclike

package probes

import (
	"bytes"
	"os"
	"strconv"
	"strings"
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

// forkCount returns how many processes and threads the machine has ever started, or 0 if that is
// not known. The kernel counts one under the lock with which it makes it visible.
func forkCount() uint64 {
	text, _ := os.ReadFile("/proc/stat")
	_, rest, _ := bytes.Cut(text, []byte("\nprocesses "))
	digits, _, _ := bytes.Cut(rest, []byte("\n"))
	count, _ := strconv.ParseUint(string(digits), 10, 64)
	// A sandbox may give a constant, which is too small to have reached this process's pid.
	if count < uint64(os.Getpid()) || count <= 1 {
		return 0
	}
	return count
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
