// Package webui drives the web UI of a Paseo dev daemon in a real browser.
package webui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/paddock-run/paddock/internal/base/browser"
)

// HowToGetBuild is the remedy for a daemon that serves no web UI.
const HowToGetBuild = "install Paseo's desktop app or a recent @getpaseo/cli, which both have one, or give `ppd daemon up` a build with --web-dist DIR or PASEO_WEB_UI_DIST_DIR"

var errClosed = errors.New("the browser closed before the last step; run it again, and leave its window open")

// FindBrowser returns the browser that the environment names, else one that is installed.
func FindBrowser() (string, error) {
	for _, variable := range []string{"PPD_BROWSER", "CHROMIUM_EXECUTABLE_PATH"} {
		if name := os.Getenv(variable); name != "" {
			path, err := exec.LookPath(name)
			if err != nil {
				return "", fmt.Errorf("there is no browser at %s; correct %s", name, variable)
			}
			return path, nil
		}
	}
	path, err := browser.Find()
	if err != nil {
		return "", fmt.Errorf("%w, or set PPD_BROWSER", err)
	}
	return path, nil
}

// A Viewport is the size of the page in CSS pixels.
type Viewport struct{ Width, Height int64 }

// ParseViewport reads WIDTHxHEIGHT.
func ParseViewport(text string) (v Viewport, err error) {
	const least, most = 10, 8000
	if match := regexp.MustCompile(`^\s*(\d+)x(\d+)\s*$`).FindStringSubmatch(text); match != nil {
		v.Width, _ = strconv.ParseInt(match[1], 10, 64)
		v.Height, _ = strconv.ParseInt(match[2], 10, 64)
	}
	if min(v.Width, v.Height) < least || max(v.Width, v.Height) > most {
		return v, fmt.Errorf("%q is no viewport; give one like 390x844, each side from %d to %d", text, least, most)
	}
	return v, nil
}

// emulation makes a narrow page a phone's, as Paseo gives that its compact layout.
func (v Viewport) emulation() chromedp.Action[chromedp.Void] {
	if v.Width < 768 {
		return chromedp.EmulateViewport(v.Width, v.Height, chromedp.EmulateScale(3), chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	return chromedp.EmulateViewport(v.Width, v.Height, chromedp.EmulateScale(2))
}

// Options say what to open, and how.
type Options struct {
	Browser, URL string
	Viewport     Viewport
	Headed       bool
	// Timeout, unless it is zero, replaces the limit of each wait.
	Timeout time.Duration
	// BarredPort is one that the page cannot connect to, on any host.
	BarredPort int
}

// A Page is the web UI in a browser of its own.
type Page struct {
	options Options
	tab     context.Context
	quit    func()
	console *console
}

// Launch starts the browser on an empty page. It ends with ctx, and Close must be called either way.
func Launch(ctx context.Context, options Options) (*Page, error) {
	flags := []chromedp.ExecAllocatorOption{chromedp.Flag("host-resolver-rules", fmt.Sprintf("MAP *:%d ~NOTFOUND", options.BarredPort))}
	if options.Headed {
		flags = append(flags, chromedp.VisibleWindow)
	}
	tab, quit, err := browser.Start(ctx, options.Browser, flags...)
	if errors.Is(err, chromedp.ErrNoDisplay) {
		return nil, errors.New("--headed needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set; use --shot to see the page")
	} else if err != nil {
		return nil, err
	}
	p := &Page{options: options, tab: tab, quit: quit, console: watchConsole(tab)}
	dialogs := chromedp.Events(tab, page.JavascriptDialogOpening)
	go func() {
		// An alert would hold up every step.
		for _, err := range dialogs {
			if err != nil {
				return
			}
			_, _ = chromedp.Call(tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
		}
	}()
	if err := chromedp.Do(tab, options.Viewport.emulation()); err != nil {
		quit()
		return nil, fmt.Errorf("cannot set the viewport: %w", err)
	}
	return p, nil
}

// Close returns once the browser and its profile are gone.
func (p *Page) Close() { p.quit() }

func (p *Page) within(usual time.Duration) (context.Context, context.CancelFunc, time.Duration) {
	limit := cmp.Or(p.options.Timeout, usual)
	ctx, cancel := context.WithTimeout(p.tab, limit)
	return ctx, cancel, limit
}

// ask runs what waits for nothing on the page, so that only a page that hangs meets the limit.
func ask[T any](p *Page, what string, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(p.tab, stepLimit)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	switch {
	case err == nil:
		return value, nil
	case p.tab.Err() != nil:
		return value, errClosed
	case ctx.Err() != nil:
		return value, fmt.Errorf("cannot %s: the page did not answer within %s; a plugin may be stuck in a loop", what, stepLimit)
	}
	return value, fmt.Errorf("cannot %s: %w", what, err)
}

// Settle gives the page time to draw what the last step began.
func (p *Page) Settle(pause time.Duration) {
	select {
	case <-p.tab.Done():
	case <-time.After(pause):
	}
}

// AwaitClose returns when the user closes the tab or the browser, or the launch's context ends.
func (p *Page) AwaitClose() {
	for p.tab.Err() == nil {
		if _, err := ask(p, "reach the page", chromedp.Evaluate[bool]("true")); err != nil && !p.isOpen() {
			return
		}
		p.Settle(250 * time.Millisecond)
	}
}

func (p *Page) isOpen() bool {
	tabs, _ := chromedp.Targets(p.tab)
	for _, tab := range tabs {
		if tab.TargetID == chromedp.FromContext(p.tab).Target.TargetID {
			return true
		}
	}
	return false
}

// Text returns the text that the page shows.
func (p *Page) Text() (string, error) {
	return ask(p, "read the page", chromedp.Evaluate[string](`document.body?.innerText ?? ""`))
}

// Shot saves a PNG of the viewport, or of the whole page.
func (p *Page) Shot(path string, whole bool) error {
	capture := chromedp.CaptureScreenshot()
	if whole {
		// At this quality it is a PNG.
		capture = chromedp.FullScreenshot(100)
	}
	image, err := ask(p, "take a screenshot", capture)
	if err != nil {
		return err
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, image, 0o644)); err != nil {
		return fmt.Errorf("cannot save the screenshot: %w; give --shot a file that you can write", err)
	}
	return nil
}
