package compat

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func recordPath(release string, name ...string) string {
	return filepath.Join("testdata", release, filepath.Join(name...))
}

// releases returns the names of the recorded releases.
func releases(t *testing.T) (names []string) {
	commits, _ := filepath.Glob(recordPath("*", "commit"))
	if len(commits) == 0 {
		t.Fatal("testdata holds no record of a release")
	}
	for _, commit := range commits {
		names = append(names, filepath.Base(filepath.Dir(commit)))
	}
	return names
}

// beginRecord makes the new release's folder, and returns a copy of that release's source.
func beginRecord(t *testing.T) (source string) {
	commit := runIn(t, repository, "git", "rev-parse", "--verify", *newRelease+"^{commit}")
	source = t.TempDir()
	archive := filepath.Join(t.TempDir(), "source.tar")
	runIn(t, repository, "git", "archive", "--output", archive, strings.TrimSpace(commit))
	runIn(t, source, "tar", "-xf", archive)

	must(t, os.MkdirAll(recordPath(*newRelease), 0o755))
	must(t, os.WriteFile(recordPath(*newRelease, "commit"), []byte(commit), 0o644))
	return source
}

// recordSurvey writes a survey's facts once two runs in a row agree, so that no accident of timing is kept.
func recordSurvey(t *testing.T, name string, look func() facts) {
	previous := look().String()
	for range 4 {
		next := look().String()
		if next == previous {
			must(t, os.WriteFile(recordPath(*newRelease, name+".txt"), []byte(next), 0o644))
			return
		}
		previous = next
	}
	t.Fatalf("the survey %s finds other facts on each run; have it wait until the project is at rest", name)
}

// readFacts returns no facts for a survey that is newer than the release.
func readFacts(t *testing.T, release, survey string) facts {
	text, err := os.ReadFile(recordPath(release, survey+".txt"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	must(t, err)
	recorded, err := parseFacts(string(text))
	must(t, err)
	return recorded
}
