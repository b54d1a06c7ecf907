package doctor

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

func systemLimits() []Check {
	const name, enough = "file watching", 16384
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	if err != nil {
		return nil
	}
	watches, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	detail := fmt.Sprintf("up to %d folders, shared with your editor", watches)
	if watches < enough {
		return []Check{amiss(Warning, name, detail, "sudo sysctl fs.inotify.max_user_watches=524288")}
	}
	return []Check{passed(name, detail)}
}
