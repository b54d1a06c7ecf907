//go:build unix

package watch

import (
	"time"

	"golang.org/x/sys/unix"
)

func fileTimes(file string) (modified, changed time.Time, err error) {
	var stat unix.Stat_t
	err = unix.Lstat(file, &stat)
	return time.Unix(stat.Mtim.Unix()), time.Unix(stat.Ctim.Unix()), err
}
