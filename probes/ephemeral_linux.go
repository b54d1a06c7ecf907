package probes

import (
	"fmt"
	"os"
)

// EphemeralPorts returns the range that the kernel gives to outgoing connections.
func EphemeralPorts() (low, high int) {
	text, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	if _, err := fmt.Sscan(string(text), &low, &high); err != nil {
		return 32768, 60999
	}
	return low, high
}
