package oracle

import (
	"fmt"
	"net"
	"slices"
)

// Each error starts with the promise that was broken.
const (
	stoppedMeansGone = "stopped means gone"
	readyMeansOurs   = "ready means ours"
	nothingLost      = "nothing is lost or doubled"
	noHarm           = "a project harms no other"
)

func broken(promise, format string, args ...any) error {
	return fmt.Errorf("%s: %s", promise, fmt.Sprintf(format, args...))
}

// Gone holds if nothing works in a folder.
func (s Sight) Gone(folder string) error {
	if left := s.In(folder); len(left) > 0 {
		return broken(stoppedMeansGone, "%v still in %s", left, folder)
	}
	return nil
}

// Ended holds if a process that was to be replaced is gone.
func Ended(p Process) error {
	if p.Alive() {
		return broken(stoppedMeansGone, "%v still runs in %s", p, p.Dir)
	}
	return nil
}

// Answers holds if a port takes a connection.
func Answers(port int) error {
	conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return broken(readyMeansOurs, "%v", err)
	}
	return conn.Close()
}

// Serves holds if a port takes a connection, and its listener works in the folder.
func (s Sight) Serves(folder string, port int) error {
	var pids []int
	for _, p := range s.In(folder) {
		pids = append(pids, p.PID)
	}
	// The kernel's table can skip a line while other sockets come and go.
	for range 3 {
		if ports, err := machine.listening(pids); err != nil {
			return err
		} else if slices.Contains(ports, port) {
			return Answers(port)
		}
	}
	return broken(readyMeansOurs, "none of %v in %s listens on %d", s.In(folder), folder, port)
}

// AtMostOnce holds unless a program runs twice in a folder. It holds at every instant.
func (s Sight) AtMostOnce(folder, program string) error {
	// A look takes time, so it may have seen both a process and its successor.
	if found := s.In(folder).Running(program); len(found) > 1 && len(found.Where(Process.Alive)) > 1 {
		return broken(nothingLost, "%v run at once in %s", found, folder)
	}
	return nil
}

// Once returns the one process that runs a program in a folder.
func (s Sight) Once(folder, program string) (Process, error) {
	found := s.In(folder).Running(program)
	if len(found) != 1 {
		return Process{}, broken(nothingLost, "%q runs %d times in %s, which has %v", program, len(found), folder, s.In(folder))
	}
	return found[0], nil
}

// Kept holds if a process still runs that nobody has asked to end.
func Kept(p Process) error {
	if !p.Alive() {
		return broken(nothingLost, "%v in %s has ended, though nothing was aimed at it", p, p.Dir)
	}
	return nil
}

// Unharmed holds if all these strangers, or processes of another project, still run.
func Unharmed(others []Process) error {
	for _, p := range others {
		if !p.Alive() {
			return broken(noHarm, "%v in %s has ended", p, p.Dir)
		}
	}
	return nil
}
