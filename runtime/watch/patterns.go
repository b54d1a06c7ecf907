package watch

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// skippedNames are left out of every search, unless a pattern spells out the way to them.
var skippedNames = []string{".git", "node_modules"}

// A pattern is a glob over slash-separated paths relative to the root.
// It also matches everything under what it matches.
type pattern struct {
	glob     string
	segments []string
}

// rules selects the paths that some include matches and no exclude does.
type rules struct {
	includes, excludes []pattern
	// sourcesOnly leaves out what Sources does.
	sourcesOnly bool
}

func parseRules(root string, globs []string) (rules, error) {
	var r rules
	for _, written := range globs {
		glob, exclude := strings.CutPrefix(written, "!")
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return rules{}, fmt.Errorf("%q is not a valid pattern", written)
		}
		if relative, err := filepath.Rel(root, glob); filepath.IsAbs(glob) && err == nil {
			glob = filepath.ToSlash(relative)
		}
		if exclude {
			r.excludes = append(r.excludes, newPattern(glob))
		} else {
			r.includes = append(r.includes, newPattern(glob))
		}
	}
	if len(r.includes) == 0 && len(r.excludes) > 0 {
		r.includes = []pattern{newPattern(".")}
	}
	return r, nil
}

func newPattern(glob string) pattern {
	if glob = path.Clean(glob); glob == "." {
		glob = "**"
	}
	return pattern{glob, strings.Split(glob, "/")}
}

// selects reports whether the file at name counts, given that its folder is searched.
func (r rules) selects(name string) bool {
	return !r.rejects(name) && slices.ContainsFunc(r.includes, func(p pattern) bool {
		return p.reaches(name) && p.matches(name)
	})
}

// searches reports whether the folder at name can hold a file that counts.
func (r rules) searches(name string) bool {
	return !r.rejects(name) && slices.ContainsFunc(r.includes, func(p pattern) bool { return p.reaches(name) })
}

// spellsOut reports whether an include begins with name, with no wildcard on the way.
func (r rules) spellsOut(name string) bool {
	return slices.ContainsFunc(r.includes, func(p pattern) bool { return strings.HasPrefix(p.glob+"/", name+"/") })
}

func (r rules) rejects(name string) bool {
	return slices.Contains(skippedNames, path.Base(name)) && !r.spellsOut(name) || r.isDropping(name) ||
		slices.ContainsFunc(r.excludes, func(p pattern) bool { return p.matches(name) })
}

func (p pattern) matches(name string) bool {
	// Without this, "!.*" would take the ".." of "../lib" for a hidden folder.
	if !strings.HasPrefix(p.glob, "../") {
		for strings.HasPrefix(name+"/", "../") && p.glob != ".." {
			name = strings.TrimPrefix(name[len(".."):], "/")
		}
	}
	for ; name != "." && name != ""; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(p.glob, name) {
			return true
		}
	}
	return false
}

// reaches reports whether name, or something under it, may match.
func (p pattern) reaches(name string) bool {
	for i, part := range strings.Split(name, "/") {
		if part == ".." && (i >= len(p.segments) || p.segments[i] != "..") {
			return false // only a literal ".." leaves the root
		}
		if i == len(p.segments) {
			return true
		}
		segment := p.segments[i]
		if segment == part {
			continue
		}
		// A segment that is invalid alone opens braces that span a slash.
		if strings.Contains(segment, "**") || !doublestar.ValidatePattern(segment) {
			return true
		}
		if !doublestar.MatchUnvalidated(segment, part) {
			return false
		}
	}
	return true
}
