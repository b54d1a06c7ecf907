//go:build darwin || maclike

package probes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-run/paddock/probes/internal/macformat"
)

const toolPatience = 10 * time.Second

// askTool runs one of the system's own, which a PATH may lack.
func askTool(name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), toolPatience)
	defer cancel()
	program := "/usr/sbin/" + name
	if _, err := os.Stat(program); err != nil {
		program = "/usr/bin/" + name
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	return string(output), cmp.Or(ctx.Err(), err)
}

// lsof counts a failure against the look that it is a part of; see Reliably.
func lsof(selection ...string) ([]macformat.OpenFile, error) {
	// With -b it leaves the mounts alone, of which one may hang.
	output, err := askTool("lsof", append([]string{"-bnPw", "-Fptn"}, selection...)...)
	// It exits 1 when something that was asked for is not there, which is an answer like any other.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		failedLooks.Add(1)
		return nil, fmt.Errorf("lsof: %w", err)
	}
	return macformat.Lsof(output), nil
}

func indexOutputs(processes []Process, index map[string][]Process) {
	byPID := map[int]Process{}
	var pids []string
	for _, p := range processes {
		byPID[p.PID], pids = p, append(pids, strconv.Itoa(p.PID))
	}
	files, _ := lsof("-a", "-p", strings.Join(pids, ","), "-d", "1,2")
	for _, file := range files {
		name := strings.TrimSuffix(file.Name, " (deleted)")
		index[name] = append(index[name], byPID[file.PID])
	}
}

func quickChildren(int) []int { return nil }

// ErrorFile returns the path of a process's stderr, or "" if it is hidden.
func ErrorFile(pid int) string {
	files, _ := lsof("-a", "-p", strconv.Itoa(pid), "-d", "2")
	for _, file := range files {
		return file.Name
	}
	return ""
}
