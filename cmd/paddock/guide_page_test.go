package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// A block is fenced text in a guide. One whose first line is a comment such as "# paddock.yaml" or
// "# Add to settings.py" is for that file. A console block has commands, each with lines that it prints.
type block struct {
	language, text string
	file           string
	appends        bool
}

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")
	fileComment = regexp.MustCompile(`^(?:#|--|//) (Add to )?(\S+)\n`)
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../../docs", name))
	must(t, err)
	return string(text)
}

func blocksOf(page string) (blocks []block) {
	for _, match := range fencedBlock.FindAllStringSubmatch(page, -1) {
		b := block{language: match[1], text: match[2]}
		if comment := fileComment.FindStringSubmatch(b.text); comment != nil {
			b.appends, b.file = comment[1] != "", comment[2]
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// followGuide does what a page says, in order and on ports of its own. It returns the world as seen from the last folder.
func (w *world) followGuide(name string) *world {
	w.t.Helper()
	proxyPort, webPort := fmt.Sprint(freePort()), fmt.Sprint(freePort())
	page := strings.NewReplacer("4580", proxyPort, "3000", webPort, "8000", webPort, "8080", webPort, "/home/you", w.root).Replace(readDoc(w.t, name))
	w = w.with("PADDOCK_PROXY_PORT=" + proxyPort)
	w.in(".home").write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	for _, b := range blocksOf(page) {
		switch {
		case b.appends:
			w.write(b.file, w.read(b.file)+b.text)
		case b.file != "":
			w.write(b.file, b.text)
		case b.language == "console":
			for _, step := range strings.Split("\n"+strings.TrimSpace(b.text), "\n$ ")[1:] {
				lines := strings.Split(step, "\n")
				w.wantLines(lines[0], w.typeCommand(lines[0]), lines[1:])
			}
		}
	}
	return w
}

// typeCommand runs a line of shell that must succeed, and follows it to the folder that it ends in.
func (w *world) typeCommand(line string) string {
	w.t.Helper()
	folderFile, began := filepath.Join(w.root, ".folder"), time.Now()
	shell := w.start("sh", "-c", line+` && pwd -P > "$0"`, folderFile)
	if code := shell.wait(); code != 0 {
		w.t.Fatalf("%s: exit code %d\n%s", line, code, shell.text())
	}
	w.t.Logf("$ %s (%s)", line, time.Since(began).Round(time.Millisecond))
	folder, err := os.ReadFile(folderFile)
	must(w.t, err)
	w.dir = strings.TrimSpace(string(folder))
	return shell.text()
}

// varying matches what differs from run to run: ids, ports, pids, times and sizes.
var varying = regexp.MustCompile(`-[0-9a-f]{8}\b|\d[\d.]*( [KMG]?i?B|m?s)?`)

func (w *world) wantLines(command, output string, wanted []string) {
	w.t.Helper()
	shape := func(line string) string {
		return varying.ReplaceAllString(strings.Join(strings.Fields(line), " "), "0")
	}
	printed := strings.Split(output, "\n")
	for _, line := range wanted {
		if !slices.ContainsFunc(printed, func(got string) bool { return shape(got) == shape(line) }) {
			w.t.Errorf("%s: the page shows %q, but it printed:\n%s", command, line, output)
		}
	}
}
