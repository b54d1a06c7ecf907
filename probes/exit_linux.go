package probes

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// awaitExitEvent parks on a pidfd in Go's poller, which costs no thread.
func awaitExitEvent(ctx context.Context, id Identity) (status int, known bool) {
	fd, err := unix.PidfdOpen(id.PID, 0)
	if err != nil {
		return 0, false
	}
	if IsReserved(fd) {
		// Polling needs no descriptor between its looks.
		_ = unix.Close(fd)
		return 0, false
	}
	_ = unix.SetNonblock(fd, true)
	file := os.NewFile(uintptr(fd), "pidfd")
	defer file.Close()
	// Checked after the open, so the descriptor is known to name this process.
	if now, ok := Lookup(id.PID); !ok || now.Identity != id {
		return 0, false
	}
	raw, err := file.SyscallConn()
	if err != nil {
		return 0, false
	}
	defer context.AfterFunc(ctx, func() { _ = file.SetReadDeadline(time.Now()) })()
	if raw.Read(isReadable) != nil {
		return 0, false
	}
	if s, err := readStat(id.PID); err == nil && s.number(statStart) == id.Start && s.has(statExitCode) {
		// The field reads 0 for whoever may not inspect the process.
		if code := int(s.number(statExitCode)); code != 0 || unix.Kill(id.PID, 0) == nil {
			return code, true
		}
	}
	// Already reaped: from Linux 6.15 the pidfd remembers.
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(fd, &info) == nil && info.Mask&unix.PIDFD_INFO_EXIT != 0 {
		return int(info.Exit_code), true
	}
	return 0, false
}

func isReadable(fd uintptr) bool {
	for {
		if n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0); err != unix.EINTR {
			return n != 0
		}
	}
}
