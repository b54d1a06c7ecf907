// Package tail reads the log files that other programs append to.
package tail

import (
	"io"
	"os"
)

// Size is zero for anything but a regular file, so that no terminal or pipe is ever read.
func Size(path string) int64 {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

// Copy writes what a file holds after offset, or all of it if it has shrunk, and returns the next offset.
func Copy(to io.Writer, path string, offset int64) int64 {
	size := Size(path)
	if size < offset {
		offset = 0
	}
	if size == offset {
		return offset
	}
	file, err := os.Open(path)
	if err != nil {
		return offset
	}
	defer file.Close()
	copied, _ := io.Copy(to, io.NewSectionReader(file, offset, size-offset))
	return offset + copied
}
