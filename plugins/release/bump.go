package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/paddock-run/paddock/internal/core/api"
)

func isKeyword(bump string) bool { return slices.Contains([]string{"major", "minor", "patch"}, bump) }

// isVersion allows X.Y.Z with a pre-release part, and so no character that means anything to a shell or to git.
func isVersion(text string) bool {
	version, err := semver.StrictNewVersion(text)
	return err == nil && version.Metadata() == "" && version.String() == text
}

func isPrerelease(tag string) bool {
	version, err := semver.NewVersion(tag)
	return err == nil && version.Prerelease() != ""
}

// isAbove puts text that is not a version below every version.
func isAbove(a, b string) bool {
	above, err := semver.NewVersion(a)
	if err != nil {
		return false
	}
	below, err := semver.NewVersion(b)
	return err != nil || above.GreaterThan(below)
}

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
	version, err := semver.StrictNewVersion(current)
	if err != nil {
		return "", api.Usagef("the current version, %q, is not of the form X.Y.Z; correct it, or name the next one", current)
	}
	major, minor, patch := version.Major(), version.Minor(), version.Patch()
	// A pre-release is followed by the release that it led up to, if that is of the size asked for.
	final := version.Prerelease() == ""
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
