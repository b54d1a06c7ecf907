package autostart

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
)

// A Status says what the next login will do.
type Status struct {
	// Enabled is whether there is an entry, and the service manager has not switched it off.
	Enabled  bool      `json:"enabled"`
	Entry    *Entry    `json:"entry"`
	Projects []Project `json:"projects"`
	Warnings []string  `json:"warnings"`
	// Problems repeats Warnings, each with its cause and its remedy apart.
	Problems []*api.Error `json:"-"`
}

func (s *Status) warn(problems ...error) {
	for _, problem := range problems {
		s.Warnings = append(s.Warnings, problem.Error())
		s.Problems = append(s.Problems, api.Classify(problem))
	}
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
				off := fmt.Errorf("%s has the login entry switched off", e.method)
				status.warn(api.WithRemedy(off, api.StaleLoginEntry, "run `paddock autostart enable`, or `disable` to remove it"))
			}
			status.warn(l.staleness(e)...)
		} else if e.exists {
			status.warn(e.notOurs())
		}
	}
	chosen, problems := choices(l.settings)
	status.warn(problems...)
	for _, c := range chosen {
		_, problems := c.selections(l.settings)
		status.Projects = append(status.Projects, Project{c.Location.ID(), c.Location.Path, c.Whole, append([]string{}, c.IDs...)})
		status.warn(problems...)
	}
	return status
}

func (l Login) staleness(e entry) (problems []error) {
	stale := func(cause, remedy string) {
		problems = append(problems, api.WithRemedy(errors.New(cause), api.StaleLoginEntry, remedy))
	}
	switch _, err := exec.LookPath(e.program); {
	case isTemporary(e.program):
		stale("the login entry runs "+e.program+", a temporary build of `go run`", "install paddock, and run `paddock autostart enable` with that")
	case err != nil:
		stale("the login entry runs "+e.program+", which is gone", "run `paddock autostart enable` again")
	case !sameFile(e.program, l.program):
		stale("the login entry runs "+e.program+", not this paddock", "run `paddock autostart enable` to make it this one")
	}
	if !sameFile(e.dataDir, l.settings.DataDir) {
		stale("the login entry is for another data directory, "+e.dataDir, "run `paddock autostart enable` to make it this one")
	}
	return problems
}

// isTemporary knows where `go run` leaves a binary: in go-buildN/bN/exe, or in the build cache's HASH-d.
func isTemporary(program string) bool {
	folder := filepath.Base(filepath.Dir(program))
	hash, cached := strings.CutSuffix(folder, "-d")
	return cached && len(hash) == 2*sha256.Size || folder == "exe" && strings.Contains(program, "/go-build")
}
