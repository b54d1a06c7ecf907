// Package install puts a plugin into a dev daemon, and judges the result.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/ppd/check"
	"github.com/paddock-run/paddock/internal/ppd/fakeagent"
	"github.com/paddock-run/paddock/internal/ppd/manifest"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
)

// The statuses that an install adds to Paseo's own.
const (
	InstallFailed  = "install-failed"
	ClientRejected = "client-rejected"
	Unknown        = "unknown"
)

// Watched selects the files whose change calls for a reload.
var Watched = []string{"!**/dist", "!**/.*", "!**/*~", "!**/*.swp", "!**/*.tmp"}

// A Source is a plugin to install.
type Source struct {
	ID string
	// Dir is the plugin's absolute path.
	Dir string
	// Repository is a file URL if what is committed there is to be installed, from Folder.
	Repository, Folder string
}

// FromDir reads the id of the plugin in a folder.
func FromDir(dir string) (Source, error) {
	dir, _ = filepath.Abs(dir)
	m, err := manifest.Read(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return Source{}, fmt.Errorf("%s is not a Paseo plugin: it has no %s", dir, manifest.File)
	} else if err != nil {
		return Source{}, fmt.Errorf("cannot read the plugin in %s: %w", dir, err)
	}
	return Source{Dir: dir}.WithID(m.ID)
}

// WithID returns the source under another id.
func (s Source) WithID(id string) (Source, error) {
	s.ID = id
	if !manifest.IsID(id) {
		return s, fmt.Errorf("%q cannot be the id of the plugin in %s; use a lower-case letter, then such letters, digits and dashes", id, s.Dir)
	}
	return s, nil
}

// Committed returns the source as its repository's HEAD has it, which is how the registry installs it.
func (s Source) Committed(ctx context.Context) (Source, error) {
	output, err := exec.CommandContext(ctx, "git", "-C", s.Dir, "rev-parse", "--show-toplevel", "--show-prefix", "HEAD:./"+manifest.File).Output()
	lines := strings.Split(string(output), "\n")
	if err != nil || len(lines) < 3 {
		return s, fmt.Errorf("the plugin in %s is not committed to a Git repository; commit it, or leave out --git", s.Dir)
	}
	s.ID, s.Repository, s.Folder = s.ID+"-git", (&url.URL{Scheme: "file", Path: lines[0]}).String(), strings.TrimSuffix(lines[1], "/")
	return s, nil
}

// A Result is how a plugin stands after an install.
type Result struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	// Action is installed, reloaded or replaced.
	Action string `json:"action"`
	Error  string `json:"error,omitempty"`
	// Client is nil if the plugin has none, or does not run.
	Client *check.Verdict `json:"client,omitempty"`
}

// OK reports whether the plugin works.
func (r Result) OK() bool { return r.Status == paseo.Running }

// Report is the status line, and what is known of the client.
func (r Result) Report() string {
	return strings.Join(append([]string{r.String()}, r.Client.Lines()...), "\n")
}

func (r Result) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %s (%s): %s", r.ID, r.Status, r.Action, r.Error), ": ")
}

// FakeAgent installs the scripted provider.
func FakeAgent(ctx context.Context, cli paseo.CLI) (Result, error) {
	if err := fakeagent.Write(cli.Home); err != nil {
		return Result{}, err
	}
	return Install(ctx, cli, Source{ID: fakeagent.ID, Dir: fakeagent.Dir(cli.Home)})
}

// Find returns the plugin with an id, or nil.
func Find(plugins []paseo.Plugin, id string) *paseo.Plugin {
	if i := slices.IndexFunc(plugins, func(p paseo.Plugin) bool { return p.ID == id }); i >= 0 {
		return &plugins[i]
	}
	return nil
}

// Install installs, reloads or replaces a plugin. An error means that the daemon could not be asked.
func Install(ctx context.Context, cli paseo.CLI, source Source) (Result, error) {
	plugins, err := paseo.Plugins[paseo.Plugin](ctx, cli)
	if err != nil {
		return Result{}, err
	}
	return Over(ctx, cli, source, Find(plugins, source.ID))
}

// Over is Install for a caller that has just listed the plugins, since each call takes seconds. present may be nil.
func Over(ctx context.Context, cli paseo.CLI, source Source, present *paseo.Plugin) (Result, error) {
	result := Result{ID: source.ID, Action: "installed"}
	var failure error
	if present != nil && source.Repository == "" && present.IsFrom(source.Dir) {
		result.Action, failure = "reloaded", cli.Reload(ctx, source.ID)
	} else {
		// Even a failed install keeps its id.
		if present != nil {
			result.Action, failure = "replaced", cli.Remove(ctx, source.ID)
		}
		if failure == nil {
			failure = cli.Install(ctx, source.ID, cmp.Or(source.Repository, source.Dir), source.Folder)
		}
	}
	// The exit code says little, and its error may have no message: the list has both status and cause.
	plugins, err := paseo.Plugins[paseo.Plugin](ctx, cli)
	if err != nil {
		return result, err
	}
	result.Status = Unknown
	dir := source.Dir
	if now := Find(plugins, source.ID); now != nil {
		result.Status, result.Error = now.Status, now.Error
		// What is committed can differ from what is on disk.
		if source.Repository != "" {
			dir = now.Path
		}
	}
	if failure != nil && result.Error == "" {
		result.Status, result.Error = InstallFailed, failure.Error()
	}
	// The daemon says that a plugin runs even when the app drops its client.
	if result.OK() && dir != "" {
		if result.Client = check.Client(ctx, dir, cli.Env, cli.Version); result.Client != nil && len(result.Client.Errors) > 0 {
			result.Status, result.Error = ClientRejected, strings.Join(result.Client.Errors, "; ")
		}
	}
	return result, ctx.Err()
}
