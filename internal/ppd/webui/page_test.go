package webui

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/paddock-run/paddock/internal/base/browser"
)

func TestPage(t *testing.T) {
	program, err := browser.Find()
	if err != nil {
		t.Skip("missing program: chromium")
	}
	t.Setenv("HOME", t.TempDir())
	var reached atomic.Int32
	barred := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer barred.Close()
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<!doctype html><button aria-label="New workspace">+</button><button disabled>Save</button>
			<input aria-label="Id" readonly><button style="position: fixed; left: -500px">Away</button>`)
	}))
	defer app.Close()
	port := barred.Listener.Addr().(*net.TCPAddr).Port
	page, err := Launch(t.Context(), Options{Browser: program, URL: app.URL, Viewport: Viewport{800, 600}, BarredPort: port})
	if err != nil {
		t.Fatal(err)
	}
	defer page.Close()
	if err := page.Visit("/"); err != nil {
		t.Fatal(err)
	}

	t.Run("cannot reach the barred port", func(t *testing.T) {
		for _, host := range []string{"127.0.0.1", "localhost"} {
			attempts := fmt.Sprintf(`Promise.allSettled([fetch("http://%s:%d", {mode: "no-cors"}),
				new Promise((done) => new WebSocket("ws://%[1]s:%[2]d").onclose = done)]).then(() => true)`, host, port)
			if _, err := ask(page, "connect", chromedp.Evaluate[bool](attempts, chromedp.EvalAwaitPromise)); err != nil || reached.Load() > 0 {
				t.Errorf("%s: %d requests got through; error: %v", host, reached.Load(), err)
			}
		}
	})

	t.Run("says why it gave up", func(t *testing.T) {
		page.options.Timeout = time.Second
		for want, err := range map[string]error{
			`the label "Save" was still disabled after 1s`:     page.Click("Save"),
			`the label "Away" was still covered or off screen`: page.Click("Away"),
			`the label "Id" was still read-only`:               page.Fill("Id", "x"),
			`(the placeholder "Search commands") within 1s`:    page.Command("Anything"),
		} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	})
}
