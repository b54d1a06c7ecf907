package unit

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

func ownNiceness() int {
	niceness, _ := unix.Getpriority(unix.PRIO_PROCESS, 0)
	return niceness
}

// setFileLimitUnseen bypasses syscall.Setrlimit, which would stop giving children the original limit.
func setFileLimitUnseen(limit *unix.Rlimit) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_SETRLIMIT, unix.RLIMIT_NOFILE, uintptr(unsafe.Pointer(limit)), 0)
}

func ownProgram() (string, error) { return os.Executable() }
