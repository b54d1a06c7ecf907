package release

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/paddock-run/paddock/internal/core/api"
)

func isKeyword(bump string) bool { return slices.Contains([]string{"major", "minor", "patch"}, bump) }

// isVersion allows X.Y.Z with a pre-release part, and so no character that means anything to a shell or to git.
func isVersion(text string) bool { return semver.Canonical("v"+text) == "v"+text }

func isAbove(a, b string) bool { return semver.Compare("v"+a, "v"+b) > 0 }

func parseBump(text string) (string, error) {
	if isKeyword(text) {
		return text, nil
	} else if version := strings.TrimPrefix(text, "v"); isVersion(version) && !strings.HasSuffix(version, ".lock") {
		return version, nil
	}
	return "", api.Usagef("%q is not patch, minor, major or a version such as 1.2.3", text)
}

func nextVersion(current, bump string) (string, error) {
	if !isKeyword(bump) {
		if !isAbove(bump, current) {
			return "", api.Usagef("%s is not above the current version, %s", bump, current)
		}
		return bump, nil
	}
	var major, minor, patch uint64
	if _, err := fmt.Sscanf(current, "%d.%d.%d", &major, &minor, &patch); err != nil || !semver.IsValid("v"+current) {
		return "", api.Usagef("the current version, %q, is not of the form X.Y.Z; correct it, or name the next one", current)
	}
	// A pre-release is followed by the release that it led up to, if that is of the size asked for.
	final := semver.Prerelease("v"+current) == ""
	switch {
	case bump == "major" && (final || minor > 0 || patch > 0):
		major, minor, patch = major+1, 0, 0
	case bump == "minor" && (final || patch > 0):
		minor, patch = minor+1, 0
	case bump == "patch" && final:
		patch++
	}
	return fmt.Sprintf("%d.%d.%d", major, minor, patch), nil
}
