package watch

import (
	"os"
	"time"
)

func fileTimes(file string) (modified, changed time.Time, err error) {
	info, err := os.Lstat(file)
	if err != nil {
		return modified, changed, err
	}
	return info.ModTime(), info.ModTime(), nil
}
