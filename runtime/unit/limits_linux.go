package unit

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// setOwnTag does nothing under a hard limit that leaves no room for a tag.
func setOwnTag(tag uint64) (undo func()) {
	var before unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &before) != nil {
		return func() {}
	}
	_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: tag, Max: before.Max})
	return func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &before) }
}

func ownNiceness() int {
	// The system call returns 20 minus the niceness.
	priority, _ := unix.Getpriority(unix.PRIO_PROCESS, 0)
	return 20 - priority
}

// setFileLimitUnseen bypasses package syscall, which would stop giving children the original limit.
func setFileLimitUnseen(limit *unix.Rlimit) {
	_, _, _ = unix.RawSyscall6(unix.SYS_PRLIMIT64, 0, unix.RLIMIT_NOFILE, uintptr(unsafe.Pointer(limit)), 0, 0, 0)
}

// ownProgram works even once the file has been replaced or deleted.
func ownProgram() (string, error) { return "/proc/self/exe", nil }
