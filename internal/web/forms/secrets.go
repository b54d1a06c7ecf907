package forms

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/internal/file/yamlnode"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const mask = "(hidden)"

var (
	secretFlag = lazy.Regexp(`(?i)^--.*` + redact.SecretWord + `$`)
	// Each captures a password inside a longer text: a URL, a command or a comment.
	embeddedSecrets = []func() *regexp.Regexp{
		lazy.Regexp(`://(?:\$\{\{[^}]*\}\}|[^\s/:@])*:((?:\$\{\{[^}]*\}\}|[^\s/])+)@`),
		lazy.Regexp(`(?i)(?:` + redact.SecretWord + `=|--password[ \t]+)(\\?"[^"\n]*"|'+[^'\n]*'+|(?:\$\{\{[^}\n]*\}\}|\S)+)`),
		lazy.Regexp(`(?i)#.*?pas+wo?r?d["']?[ \t]*:[ \t]*(\S.*)`),
		lazy.Regexp(`(?i)password\\?"[ \t]*:[ \t]*\\?"([^"\n]+)"`),
	}
	onlyReference = lazy.Regexp(`^["']?\$\{\{\s*[\w./-]+\s*\}\}["']?$`)
	shellVariable = lazy.Regexp(`^\\?["']?\$(?:[A-Z_][A-Z0-9_]*|\{\w+\})\\?["']*$`)
)

// isSecret judges a value by its key, or by the argument before it. A reference's default counts as written.
func isSecret(key, previous, value string) bool {
	named := redact.IsSecret(key, value) || secretFlag().MatchString(previous)
	return named && value != "" && !onlyReference().MatchString(value)
}

func secretsWithin(text string) (found []span) {
	for _, pattern := range embeddedSecrets {
		for _, match := range pattern().FindAllStringSubmatchIndex(text, -1) {
			if value := text[match[2]:match[3]]; !onlyReference().MatchString(value) && !shellVariable().MatchString(value) {
				found = append(found, span{match[2], match[3]})
			}
		}
	}
	return found
}

// A screen is a file with its passwords found, and all that the page sees of a file passes one.
// They are hidden by position: hiding each "postgres" in a file would tell the password.
type screen struct {
	// text is UTF-8 with \n line ends.
	text  string
	lines []span
	// hidden has a flag for each byte.
	hidden []bool
	// anchored holds the passwords that an alias can carry to any key.
	anchored map[string]bool
	// parsed is false if the text is not YAML, and then nothing of it may be shown.
	parsed bool
}

func newScreen(data []byte) *screen { return screenKnowing(data, nil) }

// edited also hides an anchor whose last use as a password the edit has taken away.
func (s *screen) edited(data []byte) *screen { return screenKnowing(data, s.anchored) }

func screenKnowing(data []byte, anchored map[string]bool) *screen {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // It replaces what it cannot read.
	s := &screen{text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(bytes.ToValidUTF8(decoded, []byte("\uFFFD")))), anchored: map[string]bool{}}
	offset := 0
	for line := range strings.Lines(s.text) {
		s.lines = append(s.lines, span{offset, offset + len(strings.TrimSuffix(line, "\n"))})
		offset += len(line)
	}
	var scalars []scalar
	scalars, s.parsed = scalarsOf([]byte(s.text))
	secret := map[*yamlnode.Node]bool{}
	for _, value := range scalars {
		node := value.Resolved()
		if node.Tag != yamlnode.NullTag && isSecret(value.key(), value.previous, node.Value) {
			secret[node] = true
			if node.Anchor != "" {
				s.anchored[node.Value] = true
			}
		}
	}
	spans := secretsWithin(s.text)
	for _, value := range scalars {
		if secret[value.Node] || value.Anchor != "" && anchored[value.Value] {
			spans = append(spans, s.extent(value))
		}
	}
	s.hidden = flags(len(s.text), spans)
	return s
}

// extent is the value itself if it is spelled plainly, and else all up to the next node.
func (s *screen) extent(value scalar) span {
	written := s.text[value.start:value.end]
	for _, quote := range []string{"", `"`, "'"} {
		if token := quote + value.Value + quote; (quote == "") == (value.Style == yamlnode.Plain) && strings.HasPrefix(written, token) {
			return span{value.start, value.start + len(token)}
		}
	}
	return span{value.start, value.start + len(strings.TrimRight(written, " \n"))}
}

func flags(size int, spans []span) []bool {
	set := make([]bool, size)
	for _, s := range spans {
		for i := s.start; i < s.end; i++ {
			set[i] = true
		}
	}
	return set
}

func masked(text string, hidden []bool) string {
	var shown strings.Builder
	indent := len(text) - len(strings.TrimLeft(text, " "))
	for i := range len(text) {
		if i < indent || !hidden[i] {
			shown.WriteByte(text[i])
		} else if i == indent || !hidden[i-1] {
			shown.WriteString(mask)
		}
	}
	return shown.String()
}

// withoutSecrets is for a message, which may quote a value.
func withoutSecrets(message string) string {
	return masked(message, flags(len(message), secretsWithin(message)))
}

// line returns one, counted from 1, as it may be shown.
func (s *screen) line(number int) string {
	if !s.parsed || number < 1 || number > len(s.lines) {
		return ""
	}
	at := s.lines[number-1]
	return masked(s.text[at.start:at.end], s.hidden[at.start:at.end])
}

// hides reports whether a stretch of a line, in characters, takes in a part of a password.
func (s *screen) hides(number, column, width int) bool {
	if !s.parsed || number < 1 || number > len(s.lines) {
		return !s.parsed
	}
	at := s.lines[number-1]
	for offset, i := at.start, 1; offset < at.end && i < column+max(width, 1); i++ {
		if i >= column && s.hidden[offset] {
			return true
		}
		_, size := utf8.DecodeRuneInString(s.text[offset:])
		offset += size
	}
	return false
}
