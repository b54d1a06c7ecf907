package probes

import "golang.org/x/sys/unix"

// EphemeralPorts returns the range that the kernel gives to outgoing connections.
func EphemeralPorts() (low, high int) {
	first, firstErr := unix.SysctlUint32("net.inet.ip.portrange.first")
	last, lastErr := unix.SysctlUint32("net.inet.ip.portrange.last")
	if firstErr != nil || lastErr != nil {
		return 49152, 65535
	}
	return int(min(first, last)), int(max(first, last))
}
