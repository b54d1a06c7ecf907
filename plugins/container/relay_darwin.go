package container

import "syscall"

// On macOS an engine runs in a virtual machine, and no relay is opened.
func bindAhead(_, _ string, _ syscall.RawConn) error { return nil }
