package unit

import (
	"os"

	"golang.org/x/sys/unix"
)

func ownNiceness() int {
	niceness, _ := unix.Getpriority(unix.PRIO_PROCESS, 0)
	return niceness
}

func ownProgram() (string, error) { return os.Executable() }
