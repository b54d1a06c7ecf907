package oracle

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
)

// tools looks through ps and lsof, for a system with no /proc.
type tools struct{}

// ask takes an exit code for an answer, since both programs fail when they find nothing.
func ask(program string, args ...string) (string, error) {
	output, err := exec.Command(program, args...).Output()
	if _, hasRun := errors.AsType[*exec.ExitError](err); hasRun {
		err = nil
	}
	return string(output), err
}

// lsof returns the names of the selected files, by pid.
func lsof(selection ...string) (map[int][]string, error) {
	output, err := ask("lsof", append([]string{"-nPw", "-Fpn", "-a"}, selection...)...)
	names, pid := map[int][]string{}, 0
	for line := range strings.Lines(output) {
		value := strings.TrimSuffix(strings.TrimSpace(line[1:]), " (deleted)")
		switch line[0] {
		case 'p':
			pid, _ = strconv.Atoi(value)
		case 'n':
			names[pid] = append(names[pid], value)
		}
	}
	return names, err
}

func ps(selection ...string) (found []Process, err error) {
	output, err := ask("ps", append(selection, "-ww", "-o", "pid=", "-o", "ppid=", "-o", "stat=", "-o", "lstart=", "-o", "command=")...)
	for line := range strings.Lines(output) {
		const pid, parent, state, started, command = 0, 1, 2, 3, 8
		if fields := strings.Fields(line); len(fields) > command && fields[state][0] != 'Z' {
			p := Process{Born: strings.Join(fields[started:command], " "), Command: commandOf(fields[command:])}
			p.PID, _ = strconv.Atoi(fields[pid])
			p.Parent, _ = strconv.Atoi(fields[parent])
			found = append(found, p)
		}
	}
	return found, err
}

func (tools) processes(root string) (found []Process, err error) {
	all, psErr := ps("-A")
	// A process's working folder is listed before its stderr.
	names, err := lsof("-d", "cwd,2")
	for _, p := range all {
		if open := names[p.PID]; len(open) > 0 {
			p.Dir = open[0]
			if p.concerns(root, open[len(open)-1]) {
				found = append(found, p)
			}
		}
	}
	return found, errors.Join(psErr, err)
}

func (tools) alive(p Process) bool {
	now, _ := ps("-p", strconv.Itoa(p.PID))
	return len(now) == 1 && now[0].Is(p)
}

func (tools) files(pid int) []string {
	names, _ := lsof("-p", strconv.Itoa(pid))
	return names[pid]
}

func (tools) listening(pids []int) (ports []int, err error) {
	names, err := lsof("-iTCP", "-sTCP:LISTEN")
	for _, pid := range pids {
		for _, address := range names[pid] {
			port, _ := strconv.Atoi(address[strings.LastIndexByte(address, ':')+1:])
			ports = append(ports, port)
		}
	}
	return ports, err
}
