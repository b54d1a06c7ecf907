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
