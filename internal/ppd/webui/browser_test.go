//go:build unix

package webui

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestPaseoWebPicksTheSameBrowser(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("missing program node")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("CHROMIUM_EXECUTABLE_PATH", "")
	for _, c := range []struct{ added, named string }{{"chromium", ""}, {"google-chrome-stable", ""}, {"mine", "mine"}} {
		if err := os.WriteFile(filepath.Join(dir, c.added), nil, 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PPD_BROWSER", c.named)
		const script = `import { findBrowser } from "../../../npm/lib/browser.js"; process.stdout.write(findBrowser())`
		got, err := exec.Command(node, "--input-type=module", "-e", script).CombinedOutput()
		if want, _ := FindBrowser(); err != nil || string(got) != want {
			t.Errorf("with %s: got %s, %v; ppd web picks %s", c.added, got, err, want)
		}
	}
}
