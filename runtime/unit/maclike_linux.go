//go:build maclike

package unit

import "golang.org/x/sys/unix"

// shrink gives a FIFO the size that it has on macOS.
func shrink(fd int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, 8<<10) }
