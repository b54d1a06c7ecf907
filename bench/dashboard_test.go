package bench

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/paddock-run/paddock/internal/base/browser"
)

const countFrames = `new Promise((done) => {
	let frames = 0;
	const end = performance.now() + 3000;
	const next = (now) => now < end ? (frames++, requestAnimationFrame(next)) : done(frames / 3);
	requestAnimationFrame(next);
})`

// BenchmarkDashboardLogs compares the frame rate of a page that follows 5,000 JSON lines
// a second, with a full buffer, to that of the same page with a silent process.
func BenchmarkDashboardLogs(b *testing.B) {
	r := newRig(b, "processes: {silent: {command: sleep 1000}, chatty: {command: chatter 5000}}")
	r.paddock("up", "-d")
	p := r.browse()
	frameRate := func(id, shown string) float64 {
		p.open(id, shown)
		return p.measure(countFrames)
	}
	var silent, chatty float64
	for b.Loop() {
		silent += frameRate("silent", ".logs .empty")
		chatty += frameRate("chatty", ".logs .line")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(chatty/float64(b.N), "frames/s")
	b.ReportMetric(chatty/silent, "chatty/silent")
}

type page struct {
	rig
	tab context.Context
}

func (r rig) browse() page {
	program, err := browser.Find()
	if err != nil {
		r.b.Skip("missing program: chromium")
	}
	tab, quit, err := browser.Start(context.Background(), program, chromedp.WindowSize(1280, 900))
	r.check(err)
	r.b.Cleanup(quit)
	return page{r, tab}
}

func (p page) open(id, shown string) {
	url, err := exec.Command("paddock", "open", "--print", id).Output()
	p.check(err)
	p.check(chromedp.Do(p.tab, chromedp.Navigate(strings.TrimSpace(string(url))), chromedp.WaitVisible(chromedp.CSS(shown))))
}

// measure runs a script that gives a number. It may use until and type.
func (p page) measure(script string) float64 {
	const helpers = `var until = async (holds) => { while (!holds()) await new Promise((next) => setTimeout(next, 1)); };
		var type = (selector, text) => Object.assign(document.querySelector(selector), {value: text}).dispatchEvent(new Event("input"));`
	value, err := chromedp.Run(p.tab, chromedp.Evaluate[float64](helpers+script, chromedp.EvalAwaitPromise))
	p.check(err)
	return value
}

// BenchmarkDashboardSearch sets the time from Enter until the one match among 1,000,000 stored lines is shown against `grep -i`.
func BenchmarkDashboardSearch(b *testing.B) {
	b.Setenv("PADDOCK_LOG_FILE_MAX_BYTES", "1000000000")
	half := "500000"
	if testing.Short() {
		half = "5000"
	}
	lines := `seq -f "2026-01-02T03:04:05Z INFO GET /orders/%.0f 200 in 12 ms for a user agent of the usual length" ` + half
	r := newRig(b, fmt.Sprintf("processes: {job: {once: true, command: '{ %s; echo connection refused; %[1]s; } | tee plain.log'}}", lines))
	r.paddock("up", "-d")
	p := r.browse()
	var shown, grep []time.Duration
	for b.Loop() {
		p.open("job", ".logs .line")
		shown = append(shown, time.Duration(1e6*p.measure(`(async () => {
			type(".logs input", "Connection refused");
			await until(() => document.querySelector(".logs output"));
			const began = performance.now();
			document.querySelector(".logs input").dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
			await until(() => document.querySelector(".logs [aria-current]"));
			return performance.now() - began;
		})()`)))
		grep = append(grep, timed(func() { r.must(exec.Command("grep", "-i", "Connection refused", filepath.Join(r.dir, "plain.log"))) }))
	}
	reportRatio(b, shown, grep)
}

// BenchmarkDashboardGrid reports the longest wait for a frame while 1,000 rows of 120 columns arrive and are scrolled through.
func BenchmarkDashboardGrid(b *testing.B) {
	r := newRig(b, "postgres: {db: {}}")
	r.paddock("up", "-d")
	p := r.browse()
	longest := 0.0
	for b.Loop() {
		p.open("db", ".sql textarea")
		longest = max(longest, p.measure(`(async () => {
			type(".sql textarea", "select " + Array(120).fill("md5(n::text)") + " from generate_series(1, 1000) n");
			const run = () => document.querySelector(".sql header button:last-child:not([aria-disabled])");
			await until(() => run()?.innerText.includes("Run"));
			run().click();
			let longest = 0;
			for (let last = performance.now(), steps = 0; steps < 30; last = performance.now()) {
				await new Promise(requestAnimationFrame);
				longest = Math.max(longest, performance.now() - last);
				const grid = document.querySelector(".grid");
				if (grid) grid.scrollTo(1000 * ++steps, 800 * steps);
			}
			return longest;
		})()`))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(longest, "longest-block-ms")
}
