// Package browser starts a Chromium that paddock can drive.
package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/chromedp/chromedp"
)

// ErrNotFound says that no browser is installed.
var ErrNotFound = errors.New("found no Chrome or Chromium; install one")

// Find returns the path of an installed browser.
func Find() (string, error) {
	for _, name := range append([]string{
		"google-chrome", "google-chrome-stable", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		"chromium", "chromium-browser", "/Applications/Chromium.app/Contents/MacOS/Chromium",
	}, downloadedByPlaywright()...) {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotFound
}

// downloadedByPlaywright lists its builds of Chromium, newest first.
func downloadedByPlaywright() []string {
	cache, _ := os.UserCacheDir()
	builds := filepath.Join(cmp.Or(os.Getenv("PLAYWRIGHT_BROWSERS_PATH"), filepath.Join(cache, "ms-playwright")), "chromium-*")
	linux, _ := filepath.Glob(filepath.Join(builds, "chrome-linux*/chrome"))
	mac, _ := filepath.Glob(filepath.Join(builds, "chrome-mac*/*.app/Contents/MacOS/*"))
	found := append(linux, mac...)
	slices.Reverse(found)
	return found
}

// Start runs program with a throwaway profile, and returns the context of its tab.
// It is headless unless more says otherwise, and quit returns once it has ended.
func Start(ctx context.Context, program string, more ...chromedp.ExecAllocatorOption) (tab context.Context, quit func(), err error) {
	scratch, err := makeScratch()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot start %s: %w; set TMPDIR to a folder that you can write to", program, err)
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Chromium refuses to start its sandbox as root.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Env("TMPDIR=" + scratch),
	}, more)
	allocator, release := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(allocator)
	quit = func() { closeTab(); release(); _ = os.RemoveAll(scratch) }
	if err := chromedp.Do(tab); err != nil {
		quit()
		return nil, nil, fmt.Errorf("cannot start %s, which must be a working Chrome or Chromium: %w", program, err)
	}
	return tab, quit, nil
}

// makeScratch makes a folder for the files that a killed Chromium leaves outside its profile.
func makeScratch() (string, error) {
	// One is a socket, whose whole path must fit in about 100 bytes.
	const longestParent = 36
	if len(os.TempDir()) > longestParent {
		return os.MkdirTemp("/tmp", "browser")
	}
	return os.MkdirTemp("", "browser")
}
