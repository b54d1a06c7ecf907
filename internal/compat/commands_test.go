package compat

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// surveyCommands finds every command, alias and flag by reading --help.
func surveyCommands(u *user) {
	u.addCommand(nil)

	// Packagers call the first, and a client that was running during an upgrade calls the second.
	u.run("man-page")
	u.run("serve --on-demand --help")

	link := filepath.Join(u.folder("bin"), "ppd")
	must(u.t, os.Symlink(u.binary, link))
	for _, row := range helpRows(u.execute(link, "--help").stdout, "COMMANDS") {
		u.facts.add(subject{command, "ppd", row.names[0]})
	}

	trayHelp := u.execute(u.binary+"-tray", "-help").stderr
	for _, match := range trayFlag.FindAllStringSubmatch(trayHelp, -1) {
		u.facts.add(subject{option, "paddock-tray", match[1]})
	}
}

var (
	variableInHelp = regexp.MustCompile(`\[(\$\w+)\]`)
	trayFlag       = regexp.MustCompile(`(?m)^  (-[\w-]+)`)
)

func (u *user) addCommand(path []string) {
	place := strings.Join(slices.Concat([]string{"paddock"}, path), " ")
	help := u.execute(u.binary, slices.Concat(path, []string{"--help"})...).stdout
	for _, row := range helpRows(help, "OPTIONS") {
		var values []string
		if first, _, takesValue := strings.Cut(row.names[0], " "); takesValue {
			values = u.typesTakenBy(path, first)
		} else {
			values = []string{"switch"}
		}
		if variable := variableInHelp.FindStringSubmatch(row.usage); variable != nil {
			values = append(values, variable[1])
		}
		for _, name := range row.names {
			u.facts.add(subject{option, place, strings.Fields(name)[0]}, values...)
		}
	}
	for _, row := range helpRows(help, "COMMANDS") {
		for _, name := range row.names {
			u.facts.add(subject{command, place, name})
		}
		if row.names[0] != "help" {
			u.addCommand(slices.Concat(path, row.names[:1]))
		}
	}
}

// typesTakenBy tries values on a flag. Beside --help they are parsed, and nothing is run.
func (u *user) typesTakenBy(path []string, flag string) (types []string) {
	takes := func(value string) bool {
		return u.execute(u.binary, slices.Concat(path, []string{flag + "=" + value, "--help"})...).code == 0
	}
	if takes("some=text") {
		return []string{"text", "integer", "negative", "duration"}
	}
	for name, sample := range map[string]string{"integer": "5", "negative": "-5", "duration": "5s"} {
		if takes(sample) {
			types = append(types, name)
		}
	}
	return types
}

// A helpRow is a line such as "--tail N, -n N    only the last N lines".
type helpRow struct {
	names []string
	usage string
}

// helpRows returns the rows under the headings that end in a word.
func helpRows(help, heading string) (rows []helpRow) {
	inSection := false
	for line := range strings.Lines(help) {
		text := strings.TrimSpace(line)
		names, usage, isRow := strings.Cut(text, "  ")
		if text != "" && !strings.HasPrefix(line, " ") {
			inSection = strings.HasSuffix(text, heading+":")
		} else if inSection && isRow {
			rows = append(rows, helpRow{strings.Split(names, ", "), usage})
		}
	}
	return rows
}
