//go:build unix

package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

const (
	settingsFile = "paddock.conf"
	autoFile     = "postgresql.auto.conf"
)

func confLine(setting spec.Setting) string {
	escape := strings.NewReplacer(`\`, `\\`, "'", "''", "\n", `\n`, "\r", `\r`)
	return fmt.Sprintf("%s = '%s'\n", setting.Name, escape.Replace(setting.Value))
}

// writeSettings keeps the declared settings in a file of their own, so that
// one which keeps the server from starting can be corrected in paddock.yaml.
func writeSettings(l launch, who account) (changed bool, err error) {
	text := "# Written by paddock from paddock.yaml. Edits here are lost.\n" +
		fmt.Sprintf("listen_addresses = '%s'\nport = %d\nunix_socket_directories = ''\n", pg.Host, l.port)
	for _, setting := range l.settings {
		text += confLine(setting)
	}
	old, _ := os.ReadFile(filepath.Join(l.dataDir, settingsFile))
	if changed = string(old) != text; changed {
		if err := writeFor(who, filepath.Join(l.dataDir, settingsFile), text); err != nil {
			return false, err
		}
	}
	const include = "\ninclude '" + settingsFile + "'\n"
	main, err := os.ReadFile(filepath.Join(l.dataDir, "postgresql.conf"))
	if err != nil || strings.Contains(string(main), include) {
		return changed, err
	}
	return true, writeFor(who, filepath.Join(l.dataDir, "postgresql.conf"), string(main)+include)
}

// rewriteSettings brings the file of a running cluster of paddock's own up to date.
func rewriteSettings(l launch, postmaster probes.Identity) (changed bool, err error) {
	if !l.owned {
		return false, nil
	}
	who, err := accountFor(l.dataDir)
	if err == nil {
		changed, err = writeSettings(l, who)
	}
	if err == nil && changed {
		err = unit.Signal(postmaster, syscall.SIGHUP)
	}
	return changed, err
}

// correctAutoFile gives declared settings that ALTER SYSTEM has stored their
// present values, while the server is stopped: a bad one may keep it from starting.
func correctAutoFile(l launch, who account) error {
	path := filepath.Join(l.dataDir, autoFile)
	stored, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	var corrected strings.Builder
	for line := range strings.Lines(string(stored)) {
		for _, setting := range l.settings {
			if strings.HasPrefix(strings.ToLower(line), setting.Name+" = '") {
				line = confLine(setting)
			}
		}
		corrected.WriteString(line)
	}
	if corrected.String() == string(stored) {
		return nil
	}
	return writeFor(who, path, corrected.String())
}
