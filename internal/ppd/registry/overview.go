package registry

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const overviewName = "OVERVIEW.md"

// properNouns keep their capital in a heading. Acronyms and mixed case need no entry.
const properNouns = ` Android Anthropic Apple Chrome Claude Codex Copilot Cursor Docker Excel Gemini Git Google Jira
	Kubernetes Linear Linux Markdown Native Node Office Paseo Python React Slack Windows Word `

// refusedCommands matches what the registry's validator takes for an install command. It looks across lines,
// and also at the start of a longer word such as "adds". Each _ stands for JavaScript's white space.
const refusedCommands = `(?i)\b(paseo_+plugin_+add|npm_+install|npm_+i(_|$))`

// An overviewLint holds the registry's rules for a listing's page.
type overviewLint struct {
	install, fence, code, badge, tag, link, definition, heading, boilerplate *regexp.Regexp

	line     int
	findings Findings
}

func lintOverview(text string) Findings {
	l := overviewLint{
		install:     regexp.MustCompile(`(?i)\b(paseo\s+plugin\s+install|npm\s+i|(pnpm|yarn|bun)\s+(add|install))\b`),
		fence:       regexp.MustCompile("^\\s*(`{3,}|~{3,})([^`]*)$"),
		code:        regexp.MustCompile("``.*?``|`[^`]*`"),
		badge:       regexp.MustCompile(`img\.shields\.io|badge\.fury\.io|/badge\.svg`),
		tag:         regexp.MustCompile(`</?[a-zA-Z][a-zA-Z0-9-]*(\s[^>]*)?/?>`),
		link:        regexp.MustCompile(`\]\(\s*<?([^\s)>]+)[^)]*\)`),
		definition:  regexp.MustCompile(`^ {0,3}\[[^\]^]+\]:\s*<?([^\s>]+)>?\s*(["'(].*)?$`),
		heading:     regexp.MustCompile(`^ {0,3}#{1,6}\s+(.*?)[\s#]*$`),
		boilerplate: regexp.MustCompile(`(?i)^(install|installation|change ?log|contributing|licen[cs]e|badges?)$`),
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	text = l.refuseCommands(text)
	openFence := ""
	for line := range strings.SplitSeq(text, "\n") {
		l.line++
		line = strings.TrimSuffix(line, "\r")
		l.anywhere(line)
		switch fence := l.fence.FindStringSubmatch(line); {
		case openFence == "" && fence == nil:
			l.prose(line)
		case openFence == "":
			openFence = fence[1]
		case fence != nil && strings.HasPrefix(fence[1], openFence) && strings.TrimSpace(fence[2]) == "":
			openFence = ""
		}
	}
	l.line = 1
	if strings.TrimSpace(text) == "" {
		l.report(Error, "the file is empty; say what the plugin does")
	}
	return l.findings
}

func (l *overviewLint) report(level, format string, args ...any) {
	l.findings.add(level, "overview", "%s:%d: %s", overviewName, l.line, fmt.Sprintf(format, args...))
}

// refuseCommands returns the text without them, and with the same lines, so that none is reported twice.
func (l *overviewLint) refuseCommands(text string) string {
	pattern := regexp.MustCompile(strings.ReplaceAll(refusedCommands, "_", `[\s\v\p{Z}\x{FEFF}]`))
	var rest strings.Builder
	end := 0
	l.line = 1
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		before, command := text[end:match[0]], text[match[0]:match[1]]
		l.line += strings.Count(before, "\n")
		l.report(Error, "the registry takes %q for an install command; remove or reword it, since the listing shows its own", strings.Join(strings.Fields(command), " "))
		breaks := strings.Count(command, "\n")
		rest.WriteString(before + "command " + strings.Repeat("\n", breaks))
		l.line += breaks
		end = match[1]
	}
	l.line = 0
	return rest.String() + text[end:]
}

// anywhere has the rules that hold inside a code fence too. The validator accepts these, and only a reviewer may object.
func (l *overviewLint) anywhere(line string) {
	if strings.ContainsRune(line, '\u2014') {
		l.report(Warn, "an em dash; write a comma, a colon or two sentences")
	}
	for _, command := range l.install.FindAllString(line, -1) {
		l.report(Warn, "an install command (%s); remove it, since the listing shows its own", command)
	}
	if strings.Contains(line, "<!--") {
		l.report(Warn, "an HTML comment; remove it")
	}
}

func (l *overviewLint) prose(line string) {
	if l.badge.MatchString(line) {
		l.report(Warn, "a badge; keep those for the README")
	}
	plain := l.code.ReplaceAllString(line, "code")
	if tag := l.tag.FindString(plain); tag != "" {
		l.report(Warn, "raw HTML (%s), which the listing does not show; write Markdown", tag)
	}
	for _, link := range slices.Concat(l.link.FindAllStringSubmatch(plain, -1), l.definition.FindAllStringSubmatch(plain, -1)) {
		if target := link[1]; target[0] != '#' && !strings.HasPrefix(strings.ToLower(target), "https://") {
			l.report(Warn, "the link or image %s will not work in the listing; give an https:// URL", target)
		}
	}
	heading := l.heading.FindStringSubmatch(plain)
	if heading == nil {
		return
	}
	if l.boilerplate.MatchString(heading[1]) {
		l.report(Warn, "a section on %q; keep that for the README", heading[1])
	}
	if words := capitalized(l.link.ReplaceAllString(heading[1], "")); len(words) > 0 {
		l.report(Warn, "a heading in title case (%s); use sentence case", strings.Join(words, ", "))
	}
}

// capitalized returns the words after the first that have a capital for no evident reason.
func capitalized(heading string) (found []string) {
	first, nouns := true, strings.Fields(properNouns)
	for word := range strings.FieldsSeq(heading) {
		word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if word == "" {
			continue
		}
		if !first && isTitleCase(word) && !slices.Contains(nouns, word[:strings.IndexAny(word+".", ".'’-")]) {
			found = append(found, word)
		}
		first = false
	}
	return found
}

// isTitleCase is false for API, APIs, GitHub and Oauth2, and true for Panel and Built-In.
func isTitleCase(word string) bool {
	letters := []rune(word)
	for i := 1; i < len(letters); i++ {
		if unicode.IsDigit(letters[i]) || unicode.IsUpper(letters[i]) && unicode.IsLetter(letters[i-1]) {
			return false
		}
	}
	return unicode.IsUpper(letters[0]) && strings.ContainsFunc(word, unicode.IsLower)
}
