// Package autostart starts paddock at login, with the projects that were chosen for that.
package autostart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/base/tool"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/settings"
)

const managerLimit = 10 * time.Second

// A Login is this user's place for a login entry, as this paddock sees it.
type Login struct {
	settings settings.Settings
	// program is the path by which a login is to find this paddock.
	program       string
	home, configs string
	// methods are those of this system, the best first.
	methods []string
}

// Find looks the place up, and changes nothing.
func Find(config settings.Settings) (Login, error) {
	home, homeErr := os.UserHomeDir()
	program, err := thisProgram()
	if err := cmp.Or(homeErr, err); err != nil {
		return Login{}, fmt.Errorf("cannot find the login entry: %w", err)
	}
	l := Login{settings: config, program: program, home: home, configs: filepath.Join(home, ".config"), methods: []string{systemd, xdg}}
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		l.configs = dir
	}
	if runtime.GOOS == "darwin" {
		l.methods = []string{launchd}
	}
	return l, nil
}

// thisProgram prefers the name on PATH, since a package manager's link outlasts an upgrade and its target does not.
func thisProgram() (string, error) {
	self, err := os.Executable()
	if linked, _ := exec.LookPath("paddock"); filepath.IsAbs(linked) && sameFile(linked, self) {
		return linked, nil
	}
	return self, err
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return a == b || os.SameFile(first, second)
}

func (l Login) entry(method string) entry {
	return readEntry(method, map[string]string{
		systemd: filepath.Join(l.configs, "systemd", "user", unitName),
		xdg:     filepath.Join(l.configs, "autostart", "paddock.desktop"),
		launchd: filepath.Join(l.home, "Library", "LaunchAgents", launchdLabel+".plist"),
	}[method])
}

// Enable writes the entry, and keeps a shell's variables for the supervisor. It starts nothing.
// With no method it takes the one in use, or else the best that works here.
func (l Login) Enable(ctx context.Context, method string, shell map[string]string) error {
	if method == "" {
		method = l.pickMethod(ctx)
	} else if !slices.Contains(l.methods, method) {
		return api.Usagef("%q is not a way to start at login on this system; use %s", method, strings.Join(l.methods, " or "))
	}
	if err := l.settings.MakeDataDir(); err != nil {
		return err
	}
	previous := l.entry(method)
	e := previous
	e.program, e.dataDir = l.program, l.settings.DataDir
	if err := e.checkWritable(); err != nil {
		return err
	}
	if err := e.write(); err != nil {
		return err
	}
	err := register(ctx, e)
	if err == nil {
		err = keepEnvironment(l.settings, shell)
	}
	switch {
	case err == nil:
		return errors.Join(l.forgetOtherEnvironment(previous), l.removeEntries(ctx, method))
	case previous.exists:
		return errors.Join(err, previous.write())
	default:
		return errors.Join(err, remove(ctx, e))
	}
}

func (l Login) pickMethod(ctx context.Context) string {
	for _, method := range l.methods {
		if l.entry(method).ours {
			return method
		}
	}
	if l.methods[0] == systemd {
		if _, err := manage(ctx, "systemctl", "--user", "show-environment"); err != nil {
			return xdg
		}
	}
	return l.methods[0]
}

// Disable removes what Enable wrote. It stops nothing, and keeps the choice of projects.
func (l Login) Disable(ctx context.Context) error {
	return errors.Join(l.removeEntries(ctx, ""), removeFile(environmentFile(l.settings.DataDir)))
}

func (l Login) removeEntries(ctx context.Context, except string) error {
	var failures []error
	for _, method := range l.methods {
		if e := l.entry(method); e.ours && method != except {
			failures = append(failures, remove(ctx, e), l.forgetOtherEnvironment(e))
		}
	}
	return errors.Join(failures...)
}

// forgetOtherEnvironment deletes the secrets that were kept for an entry of another data directory, once that entry has gone.
func (l Login) forgetOtherEnvironment(gone entry) error {
	if !gone.ours || sameFile(gone.dataDir, l.settings.DataDir) {
		return nil
	}
	return removeFile(environmentFile(gone.dataDir))
}

func remove(ctx context.Context, e entry) error {
	if e.method == systemd {
		// Without its file the unit cannot start, so a systemd that is out of reach is no obstacle.
		_, _ = manage(ctx, "systemctl", "--user", "disable", unitName)
	}
	return removeFile(e.path)
}

func manage(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, managerLimit)
	defer cancel()
	output, err := tool.Shell{Dir: "/", Env: os.Environ()}.Output(ctx, args...)
	return string(output), err
}

func launchdDomain() string { return fmt.Sprint("gui/", os.Getuid()) }

func register(ctx context.Context, e entry) error {
	switch {
	case e.method == systemd:
		if _, err := manage(ctx, "systemctl", "--user", "enable", unitName); err != nil {
			return fmt.Errorf("cannot enable the unit: %w; `paddock autostart enable --method xdg` does without systemd", err)
		}
	case e.method == launchd && isSwitchedOff(ctx, e):
		if _, err := manage(ctx, "launchctl", "enable", launchdDomain()+"/"+launchdLabel); err != nil {
			return fmt.Errorf("cannot enable the agent: %w; allow paddock under Login Items in System Settings", err)
		}
	}
	return nil
}

// isSwitchedOff is true when the service manager says that it will pass the entry over.
func isSwitchedOff(ctx context.Context, e entry) bool {
	switch e.method {
	case systemd:
		answer, _ := manage(ctx, "systemctl", "--user", "is-enabled", unitName)
		return strings.HasPrefix(answer, "disabled") || strings.HasPrefix(answer, "masked")
	case launchd:
		answer, _ := manage(ctx, "launchctl", "print-disabled", launchdDomain())
		_, value, _ := strings.Cut(answer, `"`+launchdLabel+`" => `)
		return strings.HasPrefix(value, "disabled") || strings.HasPrefix(value, "true")
	default:
		return false
	}
}

// startCommand does now what the next login will.
func startCommand(e entry) string {
	return tool.CommandLine(map[string][]string{
		systemd: {"systemctl", "--user", "start", unitName},
		xdg:     e.command(),
		launchd: {"launchctl", "bootstrap", launchdDomain(), e.path},
	}[e.method])
}
