package spec

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// spelledOnDisk returns a path as the disk has it, since APFS takes it in any case and any Unicode form.
func spelledOnDisk(path string) string {
	fd, err := unix.Open(path, unix.O_EVTONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return path
	}
	defer unix.Close(fd)
	var spelled [unix.PathMax]byte
	if _, _, errno := unix.Syscall(unix.SYS_FCNTL, uintptr(fd), unix.F_GETPATH, uintptr(unsafe.Pointer(&spelled))); errno != 0 {
		return path
	}
	return unix.ByteSliceToString(spelled[:])
}
