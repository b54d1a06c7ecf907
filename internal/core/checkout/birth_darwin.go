package checkout

import "golang.org/x/sys/unix"

// inodeAndBirth gives a birth of 0 on a filesystem that keeps none.
func inodeAndBirth(path string) (inode uint64, birth int64, err error) {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return 0, 0, err
	}
	return info.Ino, max(info.Btim.Nano(), 0), nil
}
