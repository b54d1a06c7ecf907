package checkout

import "golang.org/x/sys/unix"

// inodeAndBirth gives a birth of 0 on a filesystem that keeps none.
func inodeAndBirth(path string) (inode uint64, birth int64, err error) {
	var info unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &info); err != nil {
		return 0, 0, err
	}
	if info.Mask&unix.STATX_BTIME != 0 {
		birth = info.Btime.Sec*1e9 + int64(info.Btime.Nsec)
	}
	return info.Ino, birth, nil
}
