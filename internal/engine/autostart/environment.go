package autostart

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/runtime/state"
)

// sessionVariables describe one login or one terminal, and would be wrong in the next.
var sessionVariables = []string{
	"_", "PWD", "OLDPWD", "SHLVL", "TMPDIR", "COLUMNS", "LINES", "TERM", "TERM_*", "TMUX*", "STY", "WINDOWID", "GPG_TTY",
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_*", "SESSION_MANAGER", "XDG_RUNTIME_DIR", "XDG_SESSION_*", "XDG_SEAT*", "XDG_VTNR",
	"SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY",
	"INVOCATION_ID", "JOURNAL_STREAM", "NOTIFY_SOCKET", "MANAGERPID", "SYSTEMD_EXEC_PID", "XPC_*", "SECURITYSESSIONID",
	"PADDOCK_FILE",
}

// lasting returns the variables that are worth keeping for a later login.
func lasting(shell map[string]string) verbatim.Map {
	kept := verbatim.Map{}
	for name, value := range shell {
		if !slices.ContainsFunc(sessionVariables, func(pattern string) bool {
			matches, _ := filepath.Match(pattern, name)
			return matches
		}) {
			kept[name] = value
		}
	}
	return kept
}

func environmentFile(dataDir string) string { return filepath.Join(dataDir, "autostart.json") }

// A startup is what the supervisor is started with.
type startup struct {
	Environment verbatim.Map `json:"environment"`
}

func keepEnvironment(config settings.Settings, shell map[string]string) error {
	kept := lasting(shell)
	// The shell may have named these relative to its folder.
	for _, variable := range config.Variables() {
		name, value, _ := strings.Cut(variable, "=")
		kept[name] = value
	}
	return state.Save(environmentFile(config.DataDir), startup{kept})
}

// restoreEnvironment gives this process the variables that Enable kept, or what it can of them.
func restoreEnvironment(dataDir string) error {
	stored, err := state.Load[startup](environmentFile(dataDir))
	for name, value := range overlaid(stored.Environment, map[string]string{"PADDOCK_DATA_DIR": dataDir}) {
		_ = os.Setenv(name, value) // It fails only for a name that no shell can have had.
	}
	return err
}

func overlaid(below, above map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, below)
	maps.Copy(all, above)
	return all
}
