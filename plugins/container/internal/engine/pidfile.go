//go:build unix

package engine

import (
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/probes"
)

// WritesPIDFiles is true of a podman that runs its containers on this very kernel.
// Without a journal it tells of their starts up to 250 ms late.
func (e Engine) WritesPIDFiles() bool {
	isRemote := e.variable("CONTAINER_HOST")+e.variable("CONTAINER_CONNECTION") != "" || strings.HasSuffix(e.Program, "-remote")
	return e.IsPodman && runtime.GOOS == "linux" && !isRemote
}

// idSuffix names the file beside the pid file that holds the container's id.
const idSuffix = ".id"

// StartedID returns the id of a container whose process has become its program, and else "". Until then that is the runtime, waiting.
func StartedID(pidFile string) string {
	text, _ := os.ReadFile(pidFile)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if p, exists := probes.Lookup(pid); !exists || p.Zombie || p.OnlyForked || strings.HasPrefix(p.Name, "runc") {
		return ""
	}
	id, _ := os.ReadFile(pidFile + idSuffix)
	return strings.TrimSpace(string(id))
}

// ForgetStart removes a pid file, and the id beside it.
func ForgetStart(pidFile string) {
	_ = os.Remove(pidFile)
	_ = os.Remove(pidFile + idSuffix)
}
