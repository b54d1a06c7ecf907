package probes

import (
	"net/netip"
	"slices"
)

func staysHere(near, far netip.AddrPort) bool {
	return far.Addr().Unmap().IsLoopback() || far.Addr() == near.Addr()
}

// fromAfar is true of a server's socket whose client is on another machine, and so has no socket here.
func fromAfar(near, far netip.AddrPort, ports []int) bool {
	return slices.Contains(ports, int(near.Port())) && !staysHere(near, far)
}

// toHere is true of a client's socket.
func toHere(near, far netip.AddrPort, ports []int) bool {
	return slices.Contains(ports, int(far.Port())) && staysHere(near, far)
}
