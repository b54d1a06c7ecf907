//go:build darwin || maclike

package unit

import (
	"time"

	"golang.org/x/sys/unix"
)

// whenReadable calls read whenever fd may have data, until it reports the end, and then closes fd.
// Go's poller does not serve FIFOs on macOS, and poll(2) is not woken by a write that fills one.
func whenReadable(fd int, read func() (ended bool)) {
	const largestForSelect, lastWriterCheck, withoutSelect = 1023, 2 * time.Second, 10 * time.Millisecond
	defer unix.Close(fd)
	shrink(fd)
	for !read() {
		if fd > largestForSelect {
			time.Sleep(withoutSelect)
			continue
		}
		var readable unix.FdSet
		readable.Set(fd)
		// The last writer's close may wake nobody.
		limit := unix.NsecToTimeval(int64(lastWriterCheck))
		if _, err := unix.Select(fd+1, &readable, nil, nil, &limit); err != nil {
			time.Sleep(withoutSelect)
		}
	}
}

func enlarge(int) {}

// macOS cannot read a FIFO without taking the data.
func peek(int, []byte) int { return 0 }
