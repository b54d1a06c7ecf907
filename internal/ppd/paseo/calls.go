package paseo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/probes"
)

const (
	lookLimit   = time.Minute
	changeLimit = 2 * time.Minute
	// An install may run the plugin's build.
	installLimit = 15 * time.Minute
)

// Running is the status of a plugin that works.
const Running = "running"

// A Plugin is one that a daemon has.
type Plugin struct {
	ID           string `json:"id"`
	Path         string `json:"path"`
	Status       string `json:"status"`
	Error        string `json:"error"`
	Installation struct {
		Identity struct{ Kind, Path string }
	}
}

// IsFrom reports whether a plugin runs from this very folder.
func (p Plugin) IsFrom(dir string) bool {
	if identity := p.Installation.Identity; identity.Kind != "" {
		return identity.Kind == "directory" && probes.SameFile(identity.Path, dir)
	}
	return probes.SameFile(p.Path, dir)
}

// Plugins lists a daemon's plugins: as Plugin, or as json.RawMessage to pass them on whole.
func Plugins[Item any](ctx context.Context, c CLI) ([]Item, error) {
	return Call[[]Item](ctx, c, lookLimit, "plugin", "ls", "--json")
}

// Install takes an absolute path, or a file URL of a Git repository and maybe a folder in it.
func (c CLI) Install(ctx context.Context, id, source, folder string) error {
	args := []string{"plugin", "install", source}
	if folder != "" {
		args = append(args, "--path", folder)
	}
	return c.do(ctx, installLimit, append(args, "--id", id)...)
}

// Reload compiles and starts an installed plugin again.
func (c CLI) Reload(ctx context.Context, id string) error {
	return c.do(ctx, installLimit, "plugin", "reload", id)
}

// Remove uninstalls a plugin.
func (c CLI) Remove(ctx context.Context, id string) error {
	return c.do(ctx, changeLimit, "plugin", "remove", id)
}

func (c CLI) do(ctx context.Context, limit time.Duration, args ...string) error {
	_, err := Call[json.RawMessage](ctx, c, limit, append(args, "--json")...)
	return err
}

// A LogLine is one that a plugin has printed. Sequence goes on rising across reloads.
type LogLine struct {
	Sequence                   int
	Timestamp, Stream, Message string
}

// FormatLogs gives each line its time and stream.
func FormatLogs(lines []LogLine) string {
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "%s  %s  %s\n", line.Timestamp, line.Stream, line.Message)
	}
	return text.String()
}

// Logs returns a plugin's lines after a sequence number, or all if the numbers have begun anew.
func (c CLI) Logs(ctx context.Context, id string, after int) ([]LogLine, error) {
	lines, err := Call[[]LogLine](ctx, c, lookLimit, "plugin", "logs", id, "--json")
	if len(lines) == 0 || lines[len(lines)-1].Sequence < after {
		return lines, err
	}
	return slices.DeleteFunc(lines, func(line LogLine) bool { return line.Sequence <= after }), err
}

// A Workspace is a folder that a daemon has open.
type Workspace struct {
	ID   string `json:"workspaceId"`
	Name string `json:"name"`
	Dir  string `json:"cwd"`
}

// Workspaces lists a daemon's workspaces.
func (c CLI) Workspaces(ctx context.Context) ([]Workspace, error) {
	return Call[[]Workspace](ctx, c, lookLimit, "workspace", "ls", "--json")
}

// HasWorkspace reports whether a folder is open as a workspace.
func (c CLI) HasWorkspace(ctx context.Context, dir string) (bool, error) {
	all, err := c.Workspaces(ctx)
	return slices.ContainsFunc(all, func(w Workspace) bool { return probes.SameFile(w.Dir, dir) }), err
}

// OpenWorkspace looks first, since Paseo makes a second workspace for the same folder.
func (c CLI) OpenWorkspace(ctx context.Context, dir string) (created bool, err error) {
	if has, err := c.HasWorkspace(ctx, dir); has || err != nil {
		return false, err
	}
	return true, c.do(ctx, changeLimit, "workspace", "create", "--isolation", "local", "--path", dir)
}

// ServerID returns the id that the web UI knows a daemon by.
func (c CLI) ServerID(ctx context.Context) (string, error) {
	status, err := Call[struct{ ServerID string }](ctx, c, lookLimit, "status", "--json")
	return status.ServerID, err
}
