package container

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// bindAhead lets a socket have an address that is not there yet: podman makes a bridge only for its first container.
func bindAhead(_, _ string, raw syscall.RawConn) error {
	return raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_FREEBIND, 1) })
}
