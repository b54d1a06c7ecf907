package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

func (m *Manifest) refuse(key, format string, args ...any) {
	m.Problems = append(m.Problems, Problem{key, fmt.Sprintf(format, args...)})
}

// field reports whether a key is there with the right type.
func field[T any](m *Manifest, key, want string, into *T) bool {
	raw, present := m.Fields[key]
	if !present {
		return false
	}
	var value *T
	if json.Unmarshal(raw, &value) != nil || value == nil {
		m.refuse(key, "%s must be %s", key, want)
		return false
	}
	*into = *value
	return true
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func (m *Manifest) validate() {
	if _, present := m.Fields["id"]; !present {
		m.refuse("id", "id is missing")
	} else if field(m, "id", "a string", &m.ID) && !IsID(m.ID) {
		m.refuse("id", "id %q must be a lower-case letter, then such letters, digits and dashes", m.ID)
	}
	if field(m, "name", "a string", &m.Name) && blank(m.Name) {
		m.refuse("name", "name must not be blank")
	}
	if field(m, "description", "a string", &m.Description) && blank(m.Description) {
		m.refuse("description", "description must not be blank")
	}
	if field(m, "icon", "a string", &m.Icon) && (!IsAssetPath(m.Icon) || !strings.HasSuffix(strings.ToLower(m.Icon), ".png")) {
		m.refuse("icon", "icon %q must be the relative path of a .png file inside the plugin", m.Icon)
	}
	field(m, "media", "an array of strings", &m.Media)
	for _, item := range m.Media {
		if address, err := url.Parse(item); !IsAssetPath(item) && (err != nil || address.Scheme != "https" || address.Host == "") {
			m.refuse("media", "media %q must be a relative path inside the plugin, or an https URL", item)
		}
	}
	const argvs = `one or more argv arrays of non-blank strings, such as [["npm", "ci", "--omit=dev", "--ignore-scripts"]]`
	badArgv := func(argv []string) bool { return len(argv) == 0 || slices.ContainsFunc(argv, blank) }
	if field(m, "build", argvs, &m.Build) && (len(m.Build) == 0 || slices.ContainsFunc(m.Build, badArgv)) {
		m.refuse("build", "build must be %s", argvs)
	}
	m.validateRequirements()
	if admitted, _ := ParseRange(m.Requires); admitted.Lowest(openSince+"-0") == "" {
		m.Problems = append(m.Problems, m.OlderProblems()...)
	}
}

func (m *Manifest) validateRequirements() {
	const key = "requirements"
	var requirements map[string]any
	if _, present := m.Fields[key]; present && !field(m, key, "an object", &requirements) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(requirements)) {
		if name != "paseo" {
			m.refuse(key, "requirements has the key %q; paseo is the only one allowed", name)
		}
	}
	value, present := requirements["paseo"]
	m.Requires, _ = value.(string)
	if !present {
		m.refuse(key, `requirements.paseo is missing, which Paseo reads as "<0.8.0"; add "requirements": {"paseo": ">=0.11.2"}`)
	} else if _, err := ParseRange(m.Requires); err != nil {
		m.refuse(key, `requirements.paseo must be an npm semver range such as ">=0.11.2", not %#v`, value)
	}
}

// openSince is the release that brought name, icon and media, and began to ignore keys that it does not know.
const openSince = "0.11.0"

// AdmitsStrictPaseo reports whether the range admits a release that refuses name, icon, media and any unknown key.
func (m Manifest) AdmitsStrictPaseo() bool {
	admitted, _ := ParseRange(m.Requires)
	oldest := admitted.Lowest("0.8.0")
	return oldest != "" && Compare(oldest, openSince+"-0") < 0
}

// OlderProblems returns what only such a release refuses. If the range admits no other, they are among the Problems too.
func (m Manifest) OlderProblems() (problems []Problem) {
	if !m.AdmitsStrictPaseo() {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(m.Fields)) {
		if !slices.Contains([]string{"id", "description", "requirements", "build"}, key) {
			const format = `Paseo before %[1]s, which %[2]q admits, refuses the key %[3]q; remove it, or require ">=%[1]s"`
			problems = append(problems, Problem{key, fmt.Sprintf(format, openSince, m.Requires, key)})
		}
	}
	return problems
}

// UnknownKeys returns the keys that Paseo ignores, but for those like $comment.
func (m Manifest) UnknownKeys() []string {
	known := []string{"id", "name", "description", "icon", "media", "requirements", "build", "translations"}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Fields)), func(key string) bool {
		return strings.HasPrefix(key, "$") || slices.Contains(known, key)
	})
}

var idPattern = lazy.Regexp(`^[a-z][a-z0-9-]*$`)

// IsID reports whether Paseo takes a text as a plugin's id.
func IsID(text string) bool { return idPattern().MatchString(text) }

// IsAssetPath reports whether Paseo takes a path as that of a file inside the plugin.
func IsAssetPath(path string) bool {
	segments := strings.Split(path, "/")
	last := segments[len(segments)-1]
	return path == strings.TrimSpace(path) && segments[0] != "" && last != "" && last != "." && !slices.Contains(segments, "..") &&
		!strings.ContainsAny(path, `\:?#`) && !strings.ContainsFunc(path, unicode.IsControl)
}
