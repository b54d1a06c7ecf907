//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

// initMarker is on an initdb, so that one whose supervisor died can be found.
const initMarker = "PADDOCK_INITDB"

// create makes a cluster under another name and renames it, so that it exists whole or not at all.
func (r *runner) create(ctx context.Context, l launch, install pg.Install, who account) error {
	home := filepath.Dir(l.dataDir)
	if _, err := os.Stat(l.dataDir); err == nil {
		return r.reopen(ctx, l, install, who)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	building, passwordFile := filepath.Join(home, "building"), filepath.Join(home, "password")
	// Stored first, so that no data is ever without its password, or unknown to `prune --data`.
	stored := r.keep(l, func(stored *kept) {
		stored.Epoch, stored.Declared, stored.Contents = "", []string{l.user.Database}, nil
	})
	if err := failures.Join(stored, r.place(l.id).claim(home, who), clearAbandoned(ctx, building)); err != nil {
		return err
	}
	defer func() { _ = errors.Join(os.Remove(passwordFile), clearAbandoned(context.WithoutCancel(ctx), building)) }()
	if err := writeFor(who, passwordFile, l.admin.Password+"\n"); err != nil {
		return err
	}
	var output []byte
	var err error
	for _, locale := range localeOptions(l.locale) {
		options := []string{"--pgdata", building, "--username", adminRole, "--pwfile", passwordFile, "--auth", "scram-sha-256", "--encoding", "UTF8", "--lc-messages", "C"}
		cmd := command(ctx, who, install.Program("initdb"), append(options, locale...)...)
		cmd.Env = append(cmd.Env, initMarker+"="+building)
		if output, err = cmd.CombinedOutput(); !strings.Contains(string(output), "invalid locale") {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("initdb failed: %s", complaint(string(output), err))
	}
	return os.Rename(building, l.dataDir)
}

// reopen readies a stopped cluster that is there already, perhaps in a data directory that has been moved.
func (r *runner) reopen(ctx context.Context, l launch, install pg.Install, who account) error {
	if err := r.place(l.id).claim(filepath.Dir(l.dataDir), who); err != nil || !l.lostPassword {
		return err
	}
	if err := runAlone(ctx, install, who, l.dataDir, nil, setAdminPassword(l)); err != nil {
		return fmt.Errorf("its record was lost, and paddock cannot give itself a new password: %w", err)
	}
	return r.keep(l, func(*kept) {})
}

// localeOptions are tried in turn. By default text sorts by code point on every system,
// and the first ones also know the case of letters beyond ASCII.
func localeOptions(declared string) [][]string {
	if declared != "" && declared != "C.UTF-8" {
		return [][]string{{"--locale", declared}}
	}
	// macOS has no C.UTF-8.
	return [][]string{{"--locale", "C.UTF-8"}, {"--locale", "C", "--lc-ctype", "en_US.UTF-8"}, {"--locale", "C"}}
}

func clearAbandoned(ctx context.Context, building string) error {
	if _, err := os.Stat(filepath.Join(filepath.Dir(building), "password")); err == nil || exists(building) {
		err := probes.Poll(ctx, func() bool {
			table, err := probes.Snapshot()
			if err != nil {
				return true
			}
			left := table.WithVariable(initMarker, building, 0)
			for _, p := range left {
				_ = unit.Signal(p.Identity, syscall.SIGKILL)
			}
			return len(left) == 0
		})
		if err != nil {
			return err
		}
	}
	return os.RemoveAll(building)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// writeFor replaces a file by rename, so root follows no link that the account has put there.
func writeFor(who account, path, text string) error {
	if err := renameio.WriteFile(path, []byte(text), 0o600, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return err
	}
	return give(who, path)
}

// complaint picks from a program's output the lines that say what went wrong.
func complaint(output string, fallback error) string {
	var lines []string
	for line := range strings.Lines(output) {
		for _, mark := range []string{"FATAL:", "PANIC:", "error:", "LOG:  could not", "LOG:  invalid", "LOG:  unrecognized", "LOG:  syntax", "postgres: "} {
			if i := strings.Index(line, mark); i >= 0 {
				lines = append(lines, strings.Join(strings.Fields(strings.TrimPrefix(line[i:], "LOG:")), " "))
				break
			}
		}
	}
	if len(lines) == 0 {
		return fallback.Error()
	}
	return strings.Join(lines[max(0, len(lines)-3):], "; ")
}
