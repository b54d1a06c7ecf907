package unit

import (
	"golang.org/x/sys/unix"
)

func ownNiceness() int {
	// The system call returns 20 minus the niceness.
	priority, _ := unix.Getpriority(unix.PRIO_PROCESS, 0)
	return 20 - priority
}

// ownProgram works even once the file has been replaced or deleted.
func ownProgram() (string, error) { return "/proc/self/exe", nil }
