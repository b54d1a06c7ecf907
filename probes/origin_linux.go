//go:build !maclike

package probes

import (
	"errors"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// OriginOf reads the origin of a process.
func OriginOf(pid int) Origin {
	var limit unix.Rlimit
	err := unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit)
	if errors.Is(err, unix.EPERM) {
		// The call is refused for a process that has changed its user or group. The file is not.
		_, rest, _ := strings.Cut(string(readProc(pid, "limits")), "Max file locks")
		soft, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		limit.Cur, _ = strconv.ParseUint(soft, 10, 64)
	}
	if limit.Cur == unix.RLIM_INFINITY {
		return Origin{}
	}
	return Origin{Tag: limit.Cur}
}
