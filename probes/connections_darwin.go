package probes

import (
	"net/netip"
	"slices"
	"strings"
)

// IsConnectedTo reports whether a connection to one of this machine's ports is
// open from anywhere but the processes that own returns.
func IsConnectedTo(ports []int, own func() ([]Process, error)) (bool, error) {
	among, err := own()
	for _, file := range lsof("-iTCP", "-sTCP:ESTABLISHED") {
		near, far, _ := strings.Cut(file.name, "->")
		from, _ := netip.ParseAddrPort(near)
		to, _ := netip.ParseAddrPort(far)
		isOwn := slices.ContainsFunc(among, func(p Process) bool { return p.PID == file.pid })
		if fromAfar(from, to, ports) || toHere(from, to, ports) && !isOwn {
			return true, nil
		}
	}
	return false, err
}
