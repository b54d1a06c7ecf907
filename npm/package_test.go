package npm_test

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/base/browser"
)

// want matches the named results against patterns. No other test may have failed.
func want(t *testing.T, results, patterns map[string]string) {
	t.Helper()
	for name, pattern := range patterns {
		if !regexp.MustCompile("(?s)^" + pattern).MatchString(results[name]) {
			t.Errorf("%s: got %q, want %s", name, results[name], pattern)
		}
	}
	for name, result := range results {
		if patterns[name] == "" && strings.HasPrefix(result, "failed") {
			t.Errorf("%s: %s", name, result)
		}
	}
}

func TestPanelAndHostContract(t *testing.T) {
	w := newWorld(t, "panel")
	for id, statement := range map[string]string{"broken": `throw new Error("on purpose")`, "hanging": "for (;;);"} {
		w.write(id+"/paseo-plugin.json", `{"id": "`+id+`", "requirements": {"paseo": ">=0.12.0"}}`)
		w.write(id+"/index.server.ts", "export default function contribute() { "+statement+" }")
	}
	want(t, w.vitest("test", "contract.test.ts", "budget.test.ts"), map[string]string{
		"greets by name, within Paseo's limits":           "passed",
		"a handler that hangs or computes too long fails": "passed",
		"Paseo host contract client-eval":                 "passed",
		"Paseo host contract paseo-compile":               "skipped",
		"broken Paseo host contract manifest":             "passed",
		"broken Paseo host contract server-eval":          "failed.*on purpose",
		"hanging Paseo host contract server-eval":         "failed.*300 ?ms",
		"large Paseo host contract bundle-size":           "passed",
		"strict Paseo host contract bundle-size":          "failed",
		"misled Paseo host contract ppd check":            "failed.*/absent",
	})

	output, err := w.try("node_modules/.bin/ppd", "daemon", "up", "--port", "80")
	if exit, _ := errors.AsType[*exec.ExitError](err); exit == nil || exit.ExitCode() != 3 || !strings.HasPrefix(output, "refused:") {
		t.Errorf("the package's ppd did not pass on a refusal: %v: %s", err, output)
	}
}

func TestAgentHookAndDevDaemon(t *testing.T) {
	w := newWorld(t, "agent-hook")
	chromium, err := browser.Find()
	if err != nil {
		t.Skip("missing program: chromium")
	}
	w.env = append(w.env, "PPD_BROWSER="+chromium)
	w.up()
	// A turn opens a second workspace, so the page goes first.
	want(t, w.vitest("web", "web.test.ts"), map[string]string{"the real daemon's port is refused": "passed"})
	w.must(os.Remove(w.path("plugin/test/web.test.ts")))
	want(t, w.vitest("test", "agent.test.ts"), map[string]string{
		"a turn that writes a file gets a card": "passed",
		"turns run, and their timeline is read": "passed",
		"Paseo host contract server-eval":       "passed",
	})
}
