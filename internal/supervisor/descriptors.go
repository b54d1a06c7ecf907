package supervisor

import (
	"runtime/debug"
	"time"

	"golang.org/x/sys/unix"
)

// restAfter is how long nothing must happen for the supervisor to count as idle.
const restAfter = 2 * time.Second

// newRest returns a timer that hands unused memory back, which the runtime would take minutes to do.
func newRest() *time.Timer {
	return time.AfterFunc(restAfter, debug.FreeOSMemory)
}

// growDescriptorTable does once, and aside, what Linux otherwise does at each doubling
// of the descriptors in use, stalling whoever opens one for some tens of milliseconds.
func growDescriptorTable() {
	for least := 4095; least > 255; least /= 2 {
		if fd, err := unix.FcntlInt(2, unix.F_DUPFD_CLOEXEC, least); err == nil {
			_ = unix.Close(fd)
			return
		}
	}
}
