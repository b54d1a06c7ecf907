package supervisor

import (
	"golang.org/x/sys/unix"
)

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
