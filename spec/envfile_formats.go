package spec

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The values of EnvFile.Format. The empty one is docker compose's.
const (
	FormatNode    = "node"
	FormatForeman = "foreman"
)

// nodeStatement is one assignment as the npm package dotenv reads it. A value is in one
// of three kinds of quotes, which may span lines, or else ends at a # or with its line.
var nodeStatement = sync.OnceValue(func() *regexp.Regexp {
	const name, assigns = `([\w.-]+)`, `(?:[ \t]*=|:[ \t])`
	const quoted = `\s*'(?:\\'|[^'])*'|\s*"(?:\\"|[^"])*"|\s*` + "`(?:\\\\`|[^`])*`"
	return regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?` + name + assigns + `(` + quoted + `|[^#\n]*)[ \t]*(?:#.*)?$`)
})

// parseAsNode expands nothing, and passes over the lines that are not assignments.
func parseAsNode(text string) map[string]string {
	variables := map[string]string{}
	for _, statement := range nodeStatement().FindAllStringSubmatch(text, -1) {
		value := strings.TrimSpace(statement[2])
		if strings.HasPrefix(value, `"`) {
			value = strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(value)
		}
		variables[statement[1]], _ = unquoted(value, "'\"`")
	}
	return variables
}

var (
	foremanName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w+$`) })
	foremanEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(.)`) })
)

// parseAsForeman takes each line of the form NAME=value, with all that follows the sign as its value.
func parseAsForeman(text string) map[string]string {
	variables := map[string]string{}
	for line := range strings.SplitSeq(text, "\n") {
		name, written, assigns := strings.Cut(line, "=")
		if !assigns || !foremanName().MatchString(name) {
			continue
		}
		value, quote := unquoted(written, `'"`)
		if quote == '"' {
			value = foremanEscape().ReplaceAllString(strings.ReplaceAll(value, `\n`, "\n"), "$1")
		}
		variables[name] = value
	}
	return variables
}

// unquoted removes a pair of one of these quotes from around a value, and says which.
func unquoted(value, quotes string) (text string, quote byte) {
	if len(value) < 2 || value[0] != value[len(value)-1] || strings.IndexByte(quotes, value[0]) < 0 {
		return value, 0
	}
	return value[1 : len(value)-1], value[0]
}

var bareReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$([A-Za-z_]\w*)`) })

// composeHints names the values that were probably not written for docker compose's
// rules. unset holds the names that a $ stood before and that had no value.
func composeHints(path, text string, variables map[string]string, unset map[string]bool) (hints []string) {
	if len(unset) == 0 && !strings.ContainsAny(text, "`#") {
		return nil
	}
	whole := parseAsNode(text)
	isUnset := func(match []string) bool { return unset[match[1]] }
	for _, name := range slices.Sorted(maps.Keys(whole)) {
		meant, got := whole[name], variables[name]
		var mistake string
		switch {
		case meant == got:
			continue
		case strings.HasPrefix(got, "`"):
			mistake = "keeps its backticks; use single quotes"
		case meant == "" && strings.HasPrefix(got, "#"):
			mistake = `takes its comment as its value; write "" before the comment`
		case slices.ContainsFunc(bareReference().FindAllStringSubmatch(meant, -1), isUnset):
			mistake = "loses what follows a $, which reads as a variable that is not set; put the value in single quotes"
		default:
			continue
		}
		hints = append(hints, fmt.Sprintf("%s in %s %s, or give the file `format: node`", name, filepath.Base(path), mistake))
	}
	return hints
}

var opensBacktick = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("=[ \t]*`[^`\n]*\n") })
