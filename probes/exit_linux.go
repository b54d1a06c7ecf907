package probes

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A pidfd becomes readable when its process exits. Waiting for that in Go's poller costs no thread.
type pidfd struct {
	*os.File
	fd int
}

func openPidfd(pid int) (pidfd, bool) {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return pidfd{}, false
	}
	if IsReserved(fd) {
		// Polling needs no descriptor between its looks.
		_ = unix.Close(fd)
		return pidfd{}, false
	}
	_ = unix.SetNonblock(fd, true)
	return pidfd{os.NewFile(uintptr(fd), "pidfd"), fd}, true
}

func (p pidfd) await() (exited bool) {
	raw, err := p.SyscallConn()
	return err == nil && raw.Read(isReadable) == nil
}

func awaitChildEvent(pid int) (exited bool) {
	file, ok := openPidfd(pid)
	if !ok {
		return false
	}
	defer file.Close()
	return file.await()
}

func awaitExitEvent(ctx context.Context, id Identity) (status int, known bool) {
	file, ok := openPidfd(id.PID)
	if !ok {
		return 0, false
	}
	defer file.Close()

	// Checked after the open, so the descriptor is known to name this process.
	if now, ok := Lookup(id.PID); !ok || now.Identity != id {
		return 0, false
	}
	defer context.AfterFunc(ctx, func() { _ = file.SetReadDeadline(time.Now()) })()
	if !file.await() {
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
	if unix.IoctlPidfdInfo(file.fd, &info) == nil && info.Mask&unix.PIDFD_INFO_EXIT != 0 {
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
