//go:build unix

package process

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

// noteDetached names, once, what the command started and a stop leaves alone.
func (in *instance) noteDetached(left []probes.Process) {
	left = slices.DeleteFunc(slices.Clone(left), func(p probes.Process) bool {
		_, wasNamed := in.named.LoadOrStore(p.Identity, true)
		return wasNamed || !p.Alive()
	})
	if len(left) == 0 {
		return
	}
	for i, p := range left {
		left[i].Name = strings.TrimSpace(p.Name + " " + scriptOf(p))
	}
	message := "left running, having detached from it: " + unit.Describe(left)
	if !in.record.Get().Launch.Policy.SessionOnly {
		message += "; if it should stop with the process, set `daemon: true`"
	}
	in.host.Notify(in.id, message)
}

// scriptOf returns the name of the file that an interpreter runs, or "". It
// passes on no other argument, since one may be a secret.
func scriptOf(p probes.Process) string {
	args := probes.CommandLine(p.PID)
	for _, arg := range args[min(1, len(args)):] {
		if strings.HasPrefix(arg, "-") {
			continue
		}
		if !filepath.IsAbs(arg) {
			arg = filepath.Join(probes.WorkingDir(p.PID), arg)
		}
		if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() && filepath.Base(arg) != p.Name {
			return filepath.Base(arg)
		}
		break
	}
	return ""
}
