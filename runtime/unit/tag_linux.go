//go:build !maclike

package unit

import "golang.org/x/sys/unix"

// setOwnTag does nothing under a hard limit that leaves no room for a tag.
func setOwnTag(tag uint64) (undo func()) {
	var before unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &before) != nil {
		return func() {}
	}
	_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: tag, Max: before.Max})
	return func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &before) }
}
