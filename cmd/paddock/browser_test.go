package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/paddock-run/paddock/internal/base/browser"
	"github.com/paddock-run/paddock/probes"
)

// A tab is a real browser on the dashboard. A console error that is not excused fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string

	mu      sync.Mutex
	excused []string
}

func needBrowser(t *testing.T) string {
	t.Helper()
	program, err := browser.Find()
	if err != nil {
		t.Skip("missing program: chromium")
	}
	return program
}

// browse opens a page of the dashboard, such as "/ports".
func (w *world) browse(path string) *tab {
	w.t.Helper()
	home := w.in(".browser").dir
	ctx, quit, err := browser.Start(context.Background(), needBrowser(w.t), chromedp.WindowSize(1280, 900), chromedp.Env("HOME="+home))
	must(w.t, err)
	b := &tab{t: w.t, ctx: ctx, url: strings.TrimSuffix(w.run("open", "--print").stdout, "/\n")}
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err != nil {
				return
			} else if (message.Type == chromedp.ConsoleError || message.IsException()) && !b.isExcused(message.Text) {
				w.t.Errorf("in the console: %s", message)
			}
		}
	}()
	w.t.Cleanup(func() { quit(); <-read })
	b.visit(path)
	return b
}

// application is the path of an application's page.
func (w *world) application(name string) string {
	return "/applications/" + w.status().Project.ID + ":" + name
}

func (b *tab) excuse(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.excused = append(b.excused, text)
}

func (b *tab) isExcused(message string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, text := range b.excused {
		if strings.Contains(message, text) {
			return true
		}
	}
	return false
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) visit(path string) { b.t.Helper(); b.do(chromedp.Navigate(b.url + path)) }

// evaluate returns the value of a JavaScript expression, once it has settled if it is a promise.
func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

// until waits for a JavaScript expression to be truthy.
func (b *tab) until(expression string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if probes.Poll(ctx, func() bool {
		holds, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("!!("+expression+")"))
		return holds
	}) != nil {
		b.t.Fatalf("gave up waiting until %s\n%s", expression, b.text("body"))
	}
}

func element(selector string) string {
	return "document.querySelector(" + strconv.Quote(selector) + ")"
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, element(selector)+`?.innerText ?? ""`)
}

// await waits until the first element that a selector matches shows some text.
func (b *tab) await(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("%s?.innerText.includes(%q)", element(selector), text))
}

// click waits for an enabled button or link with this label or text, and clicks it with the mouse.
func (b *tab) click(name string) { b.t.Helper(); b.clickIn("body", name) }

// clickIn is click within one element, or within the dialog that covers it.
func (b *tab) clickIn(selector, name string) {
	b.t.Helper()
	find := fmt.Sprintf(`[...(document.querySelector("dialog[open]") ?? %[2]s ?? new DocumentFragment()).querySelectorAll("button:enabled:not([aria-disabled]), a, label")]
		.find((e) => e.checkVisibility() && (e.ariaLabel === %[1]q || e.innerText.trim() === %[1]q))`, name, element(selector))
	// The page may move between the aim and the click, so a click that misses is held back and made again.
	for range 5 {
		b.until(find)
		at := evaluate[[2]float64](b, `((find) => {
			addEventListener("click", (click) => {
				if (window.missed = !find()?.contains(click.target)) click.preventDefault(), click.stopImmediatePropagation();
			}, {capture: true, once: true});
			window.missed = true;
			find()?.scrollIntoView({block: "nearest"});
			const box = find()?.getBoundingClientRect() ?? new DOMRect();
			return [box.x + box.width / 2, box.y + box.height / 2];
		})(() => `+find+`)`)
		b.do(chromedp.MouseClickXY(at[0], at[1]))
		if !evaluate[bool](b, "!!window.missed") {
			return
		}
	}
	b.t.Fatalf("cannot hit %q with the mouse\n%s", name, b.text("body"))
}

// fill types text over what a field holds.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.until(element(selector))
	evaluate[any](b, fmt.Sprintf("%s.focus(), %[1]s.select(), null", element(selector)))
	b.do(chromedp.KeyEvent("\b" + text))
}

// photograph saves the page in both themes and at phone width, if SCREENSHOTS names a folder.
func (b *tab) photograph(name string) {
	b.t.Helper()
	folder := os.Getenv("SCREENSHOTS")
	if folder == "" {
		return
	}
	for _, view := range []struct {
		name, scheme  string
		width, height int64
	}{{"phone", "light", 390, 800}, {"dark", "dark", 1280, 800}, {"light", "light", 1280, 800}} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}},
		})
		must(b.t, err)
		b.do(chromedp.EmulateViewport(view.width, view.height))
		evaluate[float64](b, "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
		image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(folder, name+"-"+view.name+".png"), image, 0o644))
	}
}
