//go:build unix

package postgres

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// locationArgs say where the data is and, if it is elsewhere, the configuration.
func (l launch) locationArgs() []string {
	args := []string{"-D", l.dataDir}
	if file := l.configFile(); filepath.Dir(file) != l.dataDir {
		args = append(args, "-c", "config_file="+file)
	}
	return args
}

var configOption = lazy.Regexp(`"(?:--|-c)?config[_-]file=([^"]+)"|"-D(?:" ")?([^"]+)"`)

// configFile looks in the data directory, where the server's last start said, and where Debian keeps it.
func (l launch) configFile() string {
	const name = "postgresql.conf"
	candidates := []string{filepath.Join(l.dataDir, name)}
	options, _ := os.ReadFile(filepath.Join(l.dataDir, "postmaster.opts"))
	for _, match := range configOption().FindAllStringSubmatch(string(options), -1) {
		candidates = append(candidates, cmp.Or(match[1], filepath.Join(match[2], name)))
	}
	major, _ := l.major()
	for _, file := range append(candidates, fmt.Sprintf("/etc/postgresql/%d/%s/%s", major, filepath.Base(l.dataDir), name)) {
		if filepath.IsAbs(file) && exists(file) {
			return file
		}
	}
	return candidates[0]
}
