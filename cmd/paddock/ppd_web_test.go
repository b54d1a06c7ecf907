package main

import (
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
)

// newWebWorld has a dev daemon that serves a page with Paseo's labels.
func newWebWorld(t *testing.T) *world {
	t.Helper()
	needStandIn(t)
	w := newPaseoWorld(t, "").in("plugin").with("PPD_BROWSER=" + needBrowser(t))
	build, _ := filepath.Abs("testdata/webui")
	w.daemonUp("--web-dist", build, "--workspace", "demo")
	return w
}

func webArgs(args ...string) []string { return append([]string{"ppd", "web", "--wait", "0"}, args...) }

func (w *world) wantPicture(name, size string) {
	w.t.Helper()
	picture, err := png.DecodeConfig(strings.NewReader(w.read(name)))
	must(w.t, err)
	equal(w.t, "the size of "+name, fmt.Sprint(picture.Width, "x", picture.Height), size)
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		must(w.t, os.WriteFile(filepath.Join(folder, filepath.Base(name)), []byte(w.read(name)), 0o644))
	}
}

func (w *world) wantNoBrowser() {
	w.t.Helper()
	left, _ := filepath.Glob(filepath.Join(w.root, "tmp", "*"))
	if len(left) != 1 || !strings.Contains(left[0], "ppd-default-") {
		w.t.Fatalf("want only the dev home in the temp folder: %v", left)
	}
	w.eventually("only the daemon runs", func() bool { return len(w.processes("")) == len(w.daemonStatus().Record.Members()) })
}

func TestWebRunsStepsInOrder(t *testing.T) {
	w := newWebWorld(t)
	report := jsonOf[webReport](w, webArgs(
		"--command", "Open Hello panel", "--click", "Greet", "--wait-text", "Hello, stranger! [old]",
		"--fill", `Your name=Zoë, "x"=1`, "--fill", `a\=b=`, "--click", "Greet", "--wait-text", `Hello, Zoë, "x"=1! []`,
		"--click", "it's \"odd\" \\ `${x}` ]", "--command", `Say "hi" & 'bye'`, "--shot", "out/wide.png")...)
	contains(t, report.Text, "at /h/srv_standin/workspace/"+report.Workspace.ID+", touch false", "opened by key", "odd clicked", "quoted command")
	lacks(t, report.Text, "the second Greet")
	equal(t, "problems", len(report.ConsoleErrors)+len(report.PluginErrors), 0)
	w.wantPicture(api.Value(report.Screenshot), "2800x1800")
	w.wantNoBrowser()
}

func TestWebOnAPhoneListsConsoleErrors(t *testing.T) {
	w := newWebWorld(t)
	text := w.run(webArgs("--viewport", "390x844", "--command", "Open Hello panel", "--click", "Complain",
		"--wait-text", "opened by menu", "--wait-text", "touch true", "--shot", "compact.png")...).stdout
	contains(t, text, "opened workspace demo (", "screenshot: compact.png\n", "console errors:\n", "a bad", "pageerror: Uncaught Error: boom", "plugin evaluation errors: none\n")
	lacks(t, text, "\x1b")
	w.wantPicture("compact.png", "1170x2532")
}

func TestWebFailsOnAFailedClient(t *testing.T) {
	w := newWebWorld(t)
	w.run("ppd", "daemon", "up", "--workspace", "second")
	text := w.exits(1, webArgs("--click", "Break", "--click", "Break")...).stdout
	contains(t, text, "has 2 workspaces", "console errors: none\n", "failed to evaluate", "\n  hello: Error: no icon Nope\n")
	equal(t, "mentions", strings.Count(text, "Nope"), 1)
}

func TestWebTimeoutNamesTheLabel(t *testing.T) {
	w := newWebWorld(t)
	r := w.exits(1, webArgs("--json", "--timeout", "5s", "--workspace", "./demo", "--click", "Break", "--click", "Gret", "--shot", "failed.png", "--viewport", "800x600")...)
	contains(t, r.stderr, `did not show the label "Gret" within 5s`)
	var report webReport
	must(t, json.Unmarshal([]byte(r.stdout), &report))
	contains(t, api.Value(report.Error), `"Gret"`)
	contains(t, fmt.Sprint(report.PluginErrors), "no icon Nope")
	w.wantPicture("failed.png", "1600x1200")
	w.wantNoBrowser()
}

func TestWebInterruptedLeavesNothing(t *testing.T) {
	w := newWebWorld(t)
	waiting := w.start("paddock", webArgs("--wait-text", "never shown")...)
	waiting.await("opened workspace")
	waiting.signal(syscall.SIGINT)
	equal(t, "exit code", waiting.wait(), 130)
	w.wantNoBrowser()
}

func TestWebSaysWhatIsWrongBeforeItStarts(t *testing.T) {
	w := newWebWorld(t)
	w.run("ppd", "daemon", "up", "--workspace", "other/demo")
	w.daemonUp("--name", "bare")
	for args, want := range map[string]string{
		"--viewport 390":             "like 390x844",
		"--viewport 99999x99999":     "from 10 to 8000",
		"--fill name":                "LABEL=TEXT",
		"--click=":                   "click",
		"--timeout 0s":               "above zero",
		"--path /x --workspace demo": "give one",
		"--workspace nope":           `no workspace matches "nope"`,
		"--name bare":                "--web-dist DIR",
		"--name absent":              "ppd daemon up",
	} {
		contains(t, w.exits(1, webArgs(strings.Fields(args)...)...).stderr, want)
	}
	contains(t, w.in("elsewhere").exits(1, webArgs("--workspace", "demo")...).stderr, "several workspaces match")
	contains(t, w.with("PPD_BROWSER=/no/chrome").exits(1, webArgs()...).stderr, "correct PPD_BROWSER")
	contains(t, w.with("PPD_BROWSER=", "CHROMIUM_EXECUTABLE_PATH=/no/chrome").exits(1, webArgs()...).stderr, "correct CHROMIUM_EXECUTABLE_PATH")
}

func TestWebTakesTheBuildThatPaseoCameWith(t *testing.T) {
	needStandIn(t)
	build, _ := filepath.Abs("testdata/webui")
	w := newPaseoWorld(t, "processes: {}").with("STANDIN_WEB="+build, "PPD_BROWSER=/no/chrome")
	w.daemonUp()
	// The browser is looked for only once the daemon has served the page.
	contains(t, w.exits(1, webArgs()...).stderr, "correct PPD_BROWSER")

	const packages = "npm/node_modules/@getpaseo/"
	w.write(packages+"cli/bin/paseo", "#!/bin/sh\necho 0.12.0\n")
	must(t, os.Chmod(w.path(packages+"cli/bin/paseo"), 0o755))
	w.write(packages+"server/package.json", "{}")
	w.write(packages+"server/dist/server/web-ui/index.html", "")
	contains(t, w.try("ppd", "doctor", "--paseo", w.path(packages+"cli/bin/paseo")).stdout, packages+"server/dist/server/web-ui")
}
