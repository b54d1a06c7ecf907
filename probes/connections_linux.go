//go:build !maclike

package probes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
)

// IsConnectedTo reports whether a connection to one of this machine's ports is
// open from anywhere but the processes that own returns. That is called only if need be.
func IsConnectedTo(ports []int, own func() ([]Process, error)) (bool, error) {
	var clients []Listener
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, fmt.Errorf("cannot read the socket table: %w", err)
		}
		for line := range strings.Lines(string(table)) {
			fields := strings.Fields(line)
			if len(fields) < 10 || fields[3] != tcpEstablished {
				continue
			}
			from, to := parseProcAddress(fields[1]), parseProcAddress(fields[2])
			if fromAfar(from, to, ports) {
				return true, nil
			} else if inode, _ := strconv.ParseUint(fields[9], 10, 64); toHere(from, to, ports) {
				clients = append(clients, Listener{socket: inode})
			}
		}
	}
	if len(clients) == 0 {
		return false, nil
	}
	among, err := own()
	return slices.ContainsFunc(findHolders(clients, among), func(holders []Process) bool { return len(holders) == 0 }), err
}
