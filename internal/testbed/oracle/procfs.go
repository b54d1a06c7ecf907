package oracle

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// procFS looks through Linux's /proc.
type procFS struct{}

func link(pid int, name string) string {
	target, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", pid, name))
	return strings.TrimSuffix(target, " (deleted)")
}

func numbersIn(dir string) (numbers []int, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers, err
}

// stat reports false for a process that has ended.
func stat(pid int) (Process, bool) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	const state, parent, threads, started = 0, 1, 17, 19
	// While a zombie has other threads, it still holds its files.
	if len(fields) <= started || fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1" {
		return Process{}, false
	}
	p := Process{PID: pid, Born: fields[started]}
	p.Parent, _ = strconv.Atoi(fields[parent])
	return p, true
}

func (procFS) processes(root string) (found []Process, err error) {
	pids, err := numbersIn("/proc")
	for _, pid := range pids {
		dir := link(pid, "cwd")
		if !liesIn(dir, root) && dir != "/" {
			continue
		}
		// This spares reading the kernel's own threads, which have no stderr.
		stderr := link(pid, "fd/2")
		if dir == "/" && stderr == "" {
			continue
		}
		if p, isAlive := stat(pid); isAlive {
			line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
			p.Dir, p.Command = dir, commandOf(strings.Fields(strings.ReplaceAll(string(line), "\x00", " ")))
			if p.concerns(root, stderr) {
				found = append(found, p)
			}
		}
	}
	return found, err
}

func (procFS) alive(p Process) bool {
	now, isAlive := stat(p.PID)
	return isAlive && now.Is(p)
}

func (procFS) files(pid int) (names []string) {
	descriptors, _ := numbersIn(fmt.Sprintf("/proc/%d/fd", pid))
	for _, descriptor := range descriptors {
		names = append(names, link(pid, fmt.Sprint("fd/", descriptor)))
	}
	return names
}

func (fs procFS) listening(pids []int) (ports []int, err error) {
	var open []string
	for _, pid := range pids {
		open = append(open, fs.files(pid)...)
	}
	// Every server of the tests listens on 127.0.0.1.
	table, err := os.ReadFile("/proc/net/tcp")
	for line := range strings.Lines(string(table)) {
		const address, state, inode, listens = 1, 3, 9, "0A"
		if fields := strings.Fields(line); len(fields) > inode && fields[state] == listens && slices.Contains(open, "socket:["+fields[inode]+"]") {
			_, hex, _ := strings.Cut(fields[address], ":")
			port, _ := strconv.ParseUint(hex, 16, 16)
			ports = append(ports, int(port))
		}
	}
	return ports, err
}
