package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/paddock-run/paddock/reconcile"
)

const shop = `
name: shop
applications:
  backend:
    description: Orders and payments
    processes:
      api: {command: fixture serve, port: auto, env: {LOG_LEVEL: info}}
      worker:
        command: until [ -e broken ]; do sleep 0.05; done; echo "the queue is gone" >&2; exit 7
        restart: "no"
        needs: [api]
processes:
  web: {command: fixture serve, port: auto, needs: [backend/api]}
`

func stateIs(id string, state reconcile.State) string {
	return element(fmt.Sprintf("article[aria-label=%q][data-state=%q]", id, state))
}

func TestDashboardDrivesRealProcesses(t *testing.T) {
	w := newWorld(t, shop)
	w.run("up", "-d")
	b := w.browse("/")
	b.await("article[aria-label=backend]", fmt.Sprint(w.port("backend/api")))
	b.photograph("overview")
	evaluate[bool](b, "window.neverReloaded = true")

	b.click("backend")
	first := w.pid("backend/api")
	b.await("main", fmt.Sprint("pid ", first))
	b.click("Stop backend/api")
	b.until(stateIs("backend/api", reconcile.Stopped))
	equal(t, "the state after Stop", w.resource("backend/api").State, reconcile.Stopped)
	b.click("Start backend")
	b.await("main", fmt.Sprint("pid ", *w.awaitNewPID("backend/api", first).PID))
	b.until(stateIs("backend/worker", reconcile.Ready))

	w.write("broken", "")
	b.until(stateIs("backend/worker", reconcile.Crashed))
	b.await(".reason", "the queue is gone")
	contains(t, b.text(".reason"), "7")
	b.photograph("application")

	w.edit("LOG_LEVEL: info", "LOG_LEVEL: debug")
	b.click("shop")
	b.await(".pending", "env.LOG_LEVEL: info → debug")
	b.photograph("project")
	second := w.pid("backend/api")
	b.click("Apply")
	w.awaitNewPID("backend/api", second)
	equal(t, "the applied variable", w.variable("backend/api", "LOG_LEVEL"), "debug")

	w.edit("port: auto, needs", "prot: auto, needs")
	b.await(".notice.bad", `did you mean "port"`)
	b.photograph("mistake")
	w.edit("prot:", "port:")

	b.excuse("WebSocket connection")
	b.excuse("ERR_CONNECTION_REFUSED")
	w.killSupervisor()
	b.await("[role=alert]", "The supervisor is away")
	b.photograph("away")
	w.with("PADDOCK_PORT="+b.url[len("http://127.0.0.1:"):]).run("open", "--print")
	b.until("!" + element(".away"))
	equal(t, "the page was never reloaded", evaluate[bool](b, "window.neverReloaded === true"), true)
}

func TestDashboardFreesAPort(t *testing.T) {
	slow(t)
	w := newWorld(t, "processes: {}")
	port := freePort()
	stranger := w.stranger(port)
	b := w.browse(fmt.Sprint("/ports?q=", port))
	b.await("tbody", "unmanaged")
	b.photograph("ports")

	stop := fmt.Sprintf("/api/ports/%d/stop", port)
	contains(t, w.site().ask(http.StatusConflict, "POST", stop, `{"pid": 1}`), "no longer held by pid 1")
	equal(t, "another owner is spared", stranger.running(), true)
	b.click(fmt.Sprint("Stop port ", port))
	b.await("dialog", "Paddock did not start this process")
	b.photograph("ports-stop")
	b.click("Stop it")
	stranger.wait()
	b.await("main", "No listener matches")

	b.click("Settings")
	b.await("main", w.data)
	b.photograph("settings")
	b.click("Overview")
	b.photograph("empty-project")
	b.visit("/applications/gone:api")
	b.await("main", "Nothing is here")
	b.photograph("missing")
}

func TestDashboardKeepsMarkupInert(t *testing.T) {
	slow(t)
	const markup = `<script>top.ran=1</script><img src=x onerror=top.ran=1>`
	w := newWorld(t, fmt.Sprintf(`
applications:
  site:
    description: %q
    processes:
      web: {command: 'echo "$TEXT"; echo "{\"msg\": \"$TEXT\"}"; exec fixture serve', port: auto, env: {TEXT: %[1]q}}
`, markup))
	named := w.in("<img src=x onerror=top.ran=1>")
	named.write("paddock.yaml", w.read("paddock.yaml"))
	named.write("favicon.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16" onload="top.ran=1"><script>top.ran=1</script></svg>`)
	named.run("up", "-d")
	b := named.browse(named.application("site"))
	b.await("[role=log]", markup)
	b.await("main header", markup)
	b.until(element(`main img[src^="data:image/svg+xml"]`) + "?.naturalWidth === 16")
	b.click("Overview")
	b.await("main", "<img src=x onerror=top.ran=1>")
	equal(t, "a script ran", evaluate[bool](b, `"ran" in window || !!document.querySelector("main script, img[src=x]")`), false)

	b.excuse("Content Security Policy")
	equal(t, "an inline script ran", evaluate[bool](b, `document.body.append(Object.assign(document.createElement("script"), {text: "top.ran=1"})), "ran" in window`), false)

	framer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><iframe src="%s/"></iframe>`, b.url)
	}))
	defer framer.Close()
	b.excuse("403")
	b.excuse("X-Frame-Options")
	b.do(chromedp.Navigate(framer.URL))
	response := named.site().open("GET", "/", "")
	defer response.Body.Close()
	contains(t, response.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
	equal(t, "the dashboard is in the frame", framed(b), false)
}

// framed reports whether the frame of this page shows the dashboard, and not the browser's error page.
func framed(b *tab) bool {
	tree, err := chromedp.Call(b.ctx, page.GetFrameTree, cdp.Empty{})
	must(b.t, err)
	return tree.FrameTree.ChildFrames[0].Frame.UnreachableURL == ""
}

func TestDashboardFollowsLogs(t *testing.T) {
	slow(t)
	w := newWorld(t, `
processes:
  api:
    command: |
      echo '{"level":50,"msg":"payment failed","order":{"id":7,"paid":false}}'
      echo 'WARN disk is nearly full'
      echo 'listening on http://localhost:3000'
      until [ -e go ]; do sleep 0.05; done
      exec fixture count
`)
	w.run("up", "-d")
	b := w.browse(w.application("api"))
	b.await("[data-level=error]", "payment failed")
	b.await("[data-level=warn]", "nearly full")
	b.click("Pretty")
	b.await("[data-level=error]", "\n    \"id\": 7")
	b.fill("[aria-label=Search]", "DISK")
	b.await("mark", "disk")
	b.photograph("logs")
	b.click("Only matching lines")
	b.until(`document.querySelectorAll(".line").length === 1`)
	b.fill("[aria-label=Search]", "")

	w.write("go", "")
	b.until(`document.querySelectorAll(".line").length > 60`)
	evaluate[float64](b, element("[role=log]")+".scrollTop = -200")
	b.await(".pill", "new lines")
	held := b.text("[role=log]")
	b.photograph("logs-held")
	w.write("enough", "")
	w.eventually("it has counted", func() bool { return w.read("total") != "" })
	equal(t, "the lines while scrolled up", b.text("[role=log]"), held)
	// Its count may still be rising, so it cannot be found by its text.
	evaluate[any](b, element(".pill button")+".click(), null")
	b.await(".line:last-child", w.read("total"))
}
