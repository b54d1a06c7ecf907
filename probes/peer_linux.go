//go:build !maclike

package probes

import (
	"net/netip"
	"os"
	"strconv"
	"strings"
)

const tcpEstablished = "01"

// IsOwnConnection reports whether the socket that connects from one loopback
// address to another belongs to this process's user.
func IsOwnConnection(from, to netip.AddrPort) bool {
	// A table is not read in one instant, and can skip a line while sockets come and go.
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6", "/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(path)
		for line := range strings.Lines(string(table)) {
			// A closed socket has no inode and reads as root's, whoever it was.
			if f := strings.Fields(line); len(f) >= 10 && f[3] == tcpEstablished && f[9] != "0" && isEnd(f[1], from) && isEnd(f[2], to) {
				return f[7] == strconv.Itoa(os.Geteuid())
			}
		}
	}
	return false
}

func isEnd(field string, end netip.AddrPort) bool {
	parsed := parseProcAddress(field)
	return parsed.Port() == end.Port() && parsed.Addr().Unmap() == end.Addr().Unmap()
}
