package autostart

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Status says what the next login will do.
type Status struct {
	// Enabled is whether there is an entry, and the service manager has not switched it off.
	Enabled  bool      `json:"enabled"`
	Entry    *Entry    `json:"entry"`
	Projects []Project `json:"projects"`
	// Warnings have the form "cause; remedy".
	Warnings []string `json:"warnings"`
}

// An Entry describes the file that paddock wrote.
type Entry struct {
	Method   string   `json:"method"`
	Path     string   `json:"path"`
	Command  []string `json:"command"`
	StartNow string   `json:"start_now"`
	Log      string   `json:"log"`
}

// A Project is one that comes up: all that it enables if Whole, and its IDs.
type Project struct {
	ID    string   `json:"id"`
	Path  string   `json:"path"`
	Whole bool     `json:"whole"`
	IDs   []string `json:"ids"`
}

// Status looks at the entry and at every chosen project's file.
func (l Login) Status(ctx context.Context) Status {
	status := Status{Projects: []Project{}, Warnings: []string{}}
	for _, method := range l.methods {
		if e := l.entry(method); e.ours {
			status.Entry = &Entry{e.method, e.path, e.command(), startCommand(e), logFile(e.dataDir)}
			if status.Enabled = !isSwitchedOff(ctx, e); !status.Enabled {
				status.Warnings = append(status.Warnings, e.method+" has the login entry switched off; run `paddock autostart enable`, or `disable` to remove it")
			}
			status.Warnings = append(status.Warnings, l.staleness(e)...)
		} else if e.exists {
			status.Warnings = append(status.Warnings, e.notOurs())
		}
	}
	chosen, problems := choices(l.settings)
	status.Warnings = append(status.Warnings, problems...)
	for _, c := range chosen {
		_, problems := c.selections(l.settings)
		status.Projects = append(status.Projects, Project{c.Location.ID(), c.Location.Path, c.Whole, append([]string{}, c.IDs...)})
		status.Warnings = append(status.Warnings, problems...)
	}
	return status
}

func (l Login) staleness(e entry) (warnings []string) {
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	switch _, err := exec.LookPath(e.program); {
	case isTemporary(e.program):
		warn("the login entry runs %s, a temporary build of `go run`; install paddock, and run `paddock autostart enable` with that", e.program)
	case err != nil:
		warn("the login entry runs %s, which is gone; run `paddock autostart enable` again", e.program)
	case !sameFile(e.program, l.program):
		warn("the login entry runs %s, not this paddock; run `paddock autostart enable` to make it this one", e.program)
	}
	if !sameFile(e.dataDir, l.settings.DataDir) {
		warn("the login entry is for another data directory, %s; run `paddock autostart enable` to make it this one", e.dataDir)
	}
	return warnings
}

// isTemporary knows where `go run` leaves a binary: in go-buildN/bN/exe, or in the build cache's HASH-d.
func isTemporary(program string) bool {
	folder := filepath.Base(filepath.Dir(program))
	hash, cached := strings.CutSuffix(folder, "-d")
	return cached && len(hash) == 2*sha256.Size || folder == "exe" && strings.Contains(program, "/go-build")
}
