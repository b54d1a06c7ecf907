package probes

import (
	"syscall"
	"unsafe"
)

// OriginOf reads the origin of a process.
func OriginOf(pid int) Origin {
	// The call behind proc_pidinfo(3), with PROC_PIDUNIQIDENTIFIERINFO from <sys/proc_info_private.h>.
	const callPIDInfo, uniqueIdentifierInfo = 2, 17
	var info struct {
		_            [16]byte
		id, parentID uint64
		_            [24]byte
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDInfo, uintptr(pid), uniqueIdentifierInfo, 0, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
	if errno != 0 {
		return Origin{}
	}
	return Origin{ID: info.id, ParentID: info.parentID}
}
