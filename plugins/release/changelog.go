package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const changelogName = "CHANGELOG.md"

func (r *Release) planChangelog(ctx context.Context, s setting) ([]action, error) {
	path, err := r.inRepository(filepath.Join(s.Dir, changelogName))
	if err != nil {
		return nil, err
	}
	before, err := os.ReadFile(r.absolute(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	text := string(before)
	if start, _, end := findSection(text, r.journal.Version); start < end {
		// Only a section that is still as it was generated takes in later commits.
		if !slices.ContainsFunc(r.journal.Edits, func(e edit) bool { return e.Uses == usesChangelog && string(e.After) == text }) {
			return nil, nil
		}
		text = text[:start] + text[end:]
	}
	notes, err := r.commitNotes(ctx)
	after := withSection(text, fmt.Sprintf("## %s (%s)\n\n%s", r.journal.Version, r.journal.Date, notes))
	if err != nil || after == string(before) {
		return nil, err
	}
	return []action{{
		edit:    edit{Path: path, Before: before, After: []byte(after), Uses: usesChangelog},
		summary: fmt.Sprintf("write the section for %s in %s", r.journal.Version, path),
	}}, nil
}

// sinceLastRelease is the range of commits that ends at tip, or all of them if nothing is tagged.
func (r *Release) sinceLastRelease(ctx context.Context, tip string) string {
	// A tag such as "staging" marks no release, so it counts only where none names a version.
	for _, pattern := range []string{"*[0-9].[0-9]*.[0-9]*", "*"} {
		if last := r.repo.Ask(ctx, "describe", "--tags", "--abbrev=0", "--match", pattern, "--exclude", r.tag(), tip); last != "" {
			return "refs/tags/" + last + ".." + tip
		}
	}
	return tip
}

// commitNotes has a bullet for each commit since the last release.
func (r *Release) commitNotes(ctx context.Context) (string, error) {
	commits := r.sinceLastRelease(ctx, cmp.Or(r.repo.Commit(ctx, r.tagRef()), "HEAD"))
	log, err := r.repo.Git(ctx, "log", "--no-show-signature", "--format=%s", commits, "--")
	routine := regexp.MustCompile(`^(Merge |chore(\([^)]*\))?: release|$)`)
	var notes strings.Builder
	for subject := range strings.SplitSeq(log, "\n") {
		if !routine.MatchString(subject) && subject != r.journal.Commit.Subject {
			notes.WriteString("- " + subject + "\n")
		}
	}
	return cmp.Or(notes.String(), "- No notable changes.\n"), err
}

// Notes is the version's section of the changelog, or else what that would say.
func (r *Release) Notes(ctx context.Context) (string, error) {
	dir := r.runner.Project.Location.Dir
	if s := r.using(usesChangelog); s != nil {
		dir = s.setting.Dir
	}
	text, _ := os.ReadFile(filepath.Join(dir, changelogName))
	if _, body, end := findSection(string(text), r.journal.Version); body < end {
		return strings.TrimSpace(string(text[body:end])) + "\n", nil
	}
	return r.commitNotes(ctx)
}

// findSection returns where a version's heading starts, where its body does, and where that ends.
func findSection(text, version string) (start, body, end int) {
	heading := regexp.MustCompile(`(?m)^\x{FEFF}?(##[ \t]+\[?v?` + regexp.QuoteMeta(version) + `(?:[^\w.+\n-].*)?)$`).FindStringSubmatchIndex(text)
	if heading == nil {
		return 0, 0, 0
	}
	return heading[2], heading[3], heading[3] + firstSection(text[heading[3]:])
}

func firstSection(text string) int {
	if heading := regexp.MustCompile(`(?m)^\x{FEFF}?(##[ \t])`).FindStringSubmatchIndex(text); heading != nil {
		return heading[2]
	}
	return len(text)
}

// withSection puts a section above the other releases, with the file's own line ends.
func withSection(text, section string) string {
	text, newline := cmp.Or(text, "# Changelog\n"), "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	section = strings.ReplaceAll(section, "\n", newline)
	at := firstSection(text)
	if _, _, end := findSection(text, "Unreleased"); end > at {
		at = end
	}
	if at < len(text) {
		return text[:at] + section + newline + text[at:]
	}
	for !strings.HasSuffix(text, newline+newline) {
		text += newline
	}
	return text + section
}
