package desktop

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/base/browser"
)

// Window opens a URL in a window with no tabs and no address bar. That takes a
// browser of Chromium's family; without one that works, it is Browse.
func Window(url string) error {
	cache, err := os.UserCacheDir()
	if program := findChromiumFamily(); program != "" && err == nil {
		// A profile of its own keeps the window apart from the user's browsing and extensions.
		profile := filepath.Join(cache, "paddock", "window")
		if launch(exec.Command(program, "--app="+url, "--user-data-dir="+profile, "--class=paddock", "--no-first-run", "--no-default-browser-check")) == nil {
			return nil
		}
	}
	return Browse(url)
}

func findChromiumFamily() string {
	if path, err := browser.Find(); err == nil {
		return path
	}
	for _, name := range []string{
		"brave-browser", "/Applications/Brave Browser.app/Contents/MacOS/Brave Browser",
		"microsoft-edge", "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}
