//go:build !maclike

package unit

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// whenReadable calls read whenever fd may have data, until it reports the end,
// and then closes fd.
func whenReadable(fd int, read func() (ended bool)) {
	file := os.NewFile(uintptr(fd), "output")
	defer file.Close()
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Read(func(uintptr) bool { return read() })
	}
}

func enlarge(fd int) { _, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, 1<<20) }

// peek reads from a FIFO and leaves the data there. It returns -1 if there is
// none yet, and 0 if only a real read can tell.
func peek(fd int, buffer []byte) int {
	var scratch [2]int
	if unix.Pipe2(scratch[:], unix.O_CLOEXEC|unix.O_NONBLOCK) != nil {
		return 0
	}
	defer unix.Close(scratch[0])
	defer unix.Close(scratch[1])
	if _, err := unix.Tee(fd, scratch[1], len(buffer), unix.SPLICE_F_NONBLOCK); errors.Is(err, unix.EAGAIN) {
		return -1
	}
	n, _ := unix.Read(scratch[0], buffer)
	return max(n, 0)
}
