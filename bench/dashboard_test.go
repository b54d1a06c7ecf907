package bench

import (
	"context"
	"os/exec"
	"strings"
	"testing"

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
	program, err := browser.Find()
	if err != nil {
		b.Skip("missing program: chromium")
	}
	r := newRig(b, "processes: {silent: {command: sleep 1000}, chatty: {command: chatter 5000}}")
	r.paddock("up", "-d")
	tab, quit, err := browser.Start(context.Background(), program, chromedp.WindowSize(1280, 900))
	r.check(err)
	defer quit()
	frameRate := func(id, shown string) float64 {
		url, err := exec.Command("paddock", "open", "--print", id).Output()
		r.check(err)
		r.check(chromedp.Do(tab, chromedp.Navigate(strings.TrimSpace(string(url))), chromedp.WaitVisible(chromedp.CSS(shown))))
		rate, err := chromedp.Run(tab, chromedp.Evaluate[float64](countFrames, chromedp.EvalAwaitPromise))
		r.check(err)
		return rate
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
