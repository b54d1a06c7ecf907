package doctor

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// On macOS each watched file takes a descriptor.
func systemLimits() []Check {
	const name, enough = "file watching", 10240
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return nil
	}
	detail := fmt.Sprintf("up to %d files", limit.Cur)
	if limit.Cur < enough {
		return []Check{amiss(Warning, name, detail, "raise the limit with `ulimit -n 65536` before `paddock up`")}
	}
	return []Check{passed(name, detail)}
}
