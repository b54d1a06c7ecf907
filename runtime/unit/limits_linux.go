package unit

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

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
