// Package redact holds the one rule for what is a secret, and hides such values.
package redact

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

const (
	mask = "(secret)"
	// SecretWord matches the part of a name that says that it holds a secret.
	SecretWord = `(?:pas+wo?r?d|passphrase|[_.-]pass|[_.-]pwd|secret|token|(?:api|secret|access|private)[_-]?key)`
	// PasswordSetter matches what comes directly before a password in a command.
	PasswordSetter = `(?i:(?:pas+wo?r?d|passphrase|[_-]pass|_pwd)=|--pas+wo?r?d[ \t]+)`
	quoted         = `"[^"]*"|'[^']*'`
)

var secrets = lazy.Regexp(`(?i)(://[^/:@\s]*:)(?:[^/\s]+|[^@\s]+)(@)` +
	`|(` + PasswordSetter + `)(?:` + quoted + `|\S)+` +
	`|((?:key|token|secret|password)[\w-]*[= ])(?:` + quoted + `|\S{8,})` +
	`|(bearer |authorization: basic )[\w.~+/=-]{8,}`)

var secretName = lazy.Regexp(`(?i)password|(?:passwd|passphrase|(?:^|_)pass|_pwd|secret|token|(?:api|secret|access|private)_?key(?:_base)?)$`)

var likelyName = lazy.Regexp(`(?i)(?:` + SecretWord + `|(?:^|[_.-])key)(?:[_.-]|$)`)

// aboutAKey ends names such as KEYCLOAK_URL and CACHE_KEY_PREFIX, which hold no key.
var aboutAKey = lazy.Regexp(`_(?:URL|URI|HOST|PORT|REALM|PREFIX|NAME|PATH|FILE|DIR)$`)

// shortestMask keeps a short value from hiding ordinary words wherever they appear.
const shortestMask = 8

// Text hides passwords, and long values of flags and variables that are named like secrets.
func Text(text string) string { return secrets().ReplaceAllString(text, "$1$3$4$5"+mask+"$2") }

// Values hides known secrets. It takes one pass with the longest first, since one may hold another, or be "secret".
func Values(text string, secrets []string) string {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, secret, mask)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// IsSecretName reports whether a variable's name leaves no doubt. It is for a review, which must hide little.
func IsSecretName(name string) bool { return secretName().MatchString(name) }

// IsSecret reports whether a named value may be a secret. It errs towards hiding.
func IsSecret(name, value string) bool {
	// This runs for each variable of each start, and nearly every name fails the quick test.
	upper := strings.ToUpper(name)
	has := func(word string) bool { return strings.Contains(upper, word) }
	if has("KEY") && !aboutAKey().MatchString(upper) || slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD"}, has) {
		return len(value) >= shortestMask || IsSecretName(name) || likelyName().MatchString(name)
	}
	return (has("PAS") || has("_PWD") || has(".PWD") || has("-PWD")) && (IsSecretName(name) || likelyName().MatchString(name))
}

// Masks returns what to hide of a variable, in the output of a program that has it.
func Masks(name, value string) []string {
	switch {
	case value == "" || !IsSecret(name, value):
		return passwordMasks(value)
	case len(value) >= shortestMask:
		return append(passwordMasks(value), value)
	default:
		// This much is safe to hide, and is how a dump of the environment has it.
		return []string{name + "=" + value}
	}
}

// passwordMasks returns the password of a URL, as it is written there and as a program reads it.
func passwordMasks(value string) []string {
	_, rest, isURL := strings.Cut(value, "://")
	if !isURL {
		return nil
	}
	if end := strings.IndexAny(rest, "/ "); end >= 0 {
		rest = rest[:end]
	}
	login := rest[:max(strings.LastIndexByte(rest, '@'), 0)]
	_, written, _ := strings.Cut(login, ":")
	if written == "" {
		return nil
	}
	// One such as "postgres" is an ordinary word, so it is hidden only beside its user.
	if len(written) < shortestMask || strings.Count(value, written) > 1 {
		return []string{login}
	}
	if decoded, err := url.PathUnescape(written); err == nil && decoded != written {
		return []string{written, decoded}
	}
	return []string{written}
}

// Text hides

// Changes returns a plan without the secrets that are written out in the file.
func Changes(changes []reconcile.Change) []reconcile.Change {
	changes = slices.Clone(changes)
	for i, change := range changes {
		changes[i].Fields = slices.Clone(change.Fields)
		for j, f := range change.Fields {
			changes[i].Fields[j] = reconcile.FieldChange{Path: f.Path, From: value(f.Path, f.From), To: value(f.Path, f.To)}
		}
	}
	return changes
}

func value(path string, text *string) *string {
	if text == nil || *text == "" {
		return text
	} else if name, isVariable := strings.CutPrefix(path, "env."); isVariable && IsSecret(name, *text) {
		return new(mask)
	}
	return new(Text(*text))
}

// Command returns a command as the file has it, fit to show.
func Command(command spec.Command) string {
	var words []string
	for _, arg := range command.Args {
		words = append(words, string(arg))
	}
	return Text(cmp.Or(string(command.Shell), strings.Join(words, " ")))
}
