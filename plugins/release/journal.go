package release

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/state"
)

// A journal is an unfinished release. It says where to go on; whether a commit
// or a tag exists is always asked of git, since a kill can come before any write.
type journal struct {
	Project  string `json:"project"`
	Bump     string `json:"bump"`
	Version  string `json:"version"`
	Previous string `json:"previous"`
	Date     string `json:"date"`
	Branch   string `json:"branch"`
	// Base is the commit on which the release began.
	Base string `json:"base"`
	// Commit is the release's commit as git and its hooks made it, on top of Parent.
	Commit revision `json:"commit,omitzero"`
	Parent string   `json:"parent,omitempty"`
	// Reflog is the name under which git logs that commit. It is stored first, so that a kill cannot lose the commit.
	Reflog string `json:"reflog,omitempty"`

	// Begun holds the `uses` of each step that was started, which is empty for a `run` step.
	Begun []string `json:"begun"`
	// Done holds the keys of the steps that passed, and Published the names of the public ones.
	Done      []string `json:"done"`
	Published []string `json:"published"`
	// Attempted holds the names of the public steps that were started, and whose work origin does not show.
	Attempted []string `json:"attempted,omitempty"`
	// InCommand is true while a `run` step is changing files that Edits cannot know of yet.
	InCommand bool   `json:"in_command"`
	Edits     []edit `json:"edits"`
}

func (j *journal) hasBegun(uses string) bool { return slices.Contains(j.Begun, uses) }

// hasEffects is false while nothing but checks has run.
func (j *journal) hasEffects() bool {
	checks := []string{usesCheck, "ppd/check", "ppd/precheck"}
	return len(j.Edits) > 0 || slices.ContainsFunc(j.Begun, func(uses string) bool { return !slices.Contains(checks, uses) })
}

func (r *Release) journalPath() string { return filepath.Join(r.stateDir, "release.json") }
func (r *Release) notesPath() string   { return filepath.Join(r.stateDir, "release-notes.md") }

func (r *Release) load() (err error) {
	r.journal, err = state.Load[journal](r.journalPath())
	if errors.Is(err, state.ErrCorrupt) {
		// To start afresh unasked could bump a second time.
		return fmt.Errorf("%w; finish or undo that release by hand, then delete the file", err)
	} else if err == nil && r.journal.hasEffects() && r.journal.Project != r.runner.Project.Location.Path {
		return api.Refusef("the release of %s from %s is unfinished; finish or abort it there, or delete %s to forget it", r.tag(), r.journal.Project, r.journalPath())
	}
	return err
}

func (r *Release) save() error { return state.Save(r.journalPath(), r.journal) }

func (r *Release) forget() error {
	_ = os.Remove(r.notesPath())
	return os.Remove(r.journalPath())
}

func (j *journal) attempt(s *step) {
	if s.publishesUnseen() && !slices.Contains(j.Attempted, s.name) {
		j.Attempted = append(j.Attempted, s.name)
	}
}

// recoverAttempts is for an older paddock, which recorded only that it was killed in some command.
func (r *Release) recoverAttempts() {
	if !r.journal.InCommand {
		return
	}
	for _, stage := range r.stages {
		pending := slices.DeleteFunc(slices.Clone(stage), r.isDone)
		for _, s := range pending {
			r.journal.attempt(s)
		}
		if len(pending) > 0 {
			return
		}
	}
}
